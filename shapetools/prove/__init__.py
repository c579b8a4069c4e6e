"""`shapetools prove`: a rewrite holds for all inputs and constants, or here is a counterexample."""
