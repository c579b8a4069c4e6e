"""Upstream's rules by name, and the guards on the faulty rules, in one file for each dialect."""
