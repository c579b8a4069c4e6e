"""Files, processes, signals, and the programs that shapetools runs."""
