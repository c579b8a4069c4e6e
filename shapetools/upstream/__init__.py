"""Upstream's rules by name, and the guards on its faulty ones, in one file for each dialect."""
