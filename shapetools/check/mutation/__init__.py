"""Mutates programs. The edits know little of any dialect: the verifier decides what is valid."""
