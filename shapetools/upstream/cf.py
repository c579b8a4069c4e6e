"""Guards on the rules of cf."""
