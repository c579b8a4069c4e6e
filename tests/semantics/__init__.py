"""A reference meaning for shape programs, and random programs to hold a simplifier against it."""
