"""PDL and PDLL patterns, and their natives in Python."""
