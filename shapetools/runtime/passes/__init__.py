"""The passes that every target runs, one to a file."""
