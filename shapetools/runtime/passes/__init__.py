"""The passes that every target runs."""
