"""From a rule in Python to C++."""
