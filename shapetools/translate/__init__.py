"""Translates the source of a rule to C++ that means the same, or refuses."""
