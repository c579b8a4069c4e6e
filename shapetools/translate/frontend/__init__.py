"""From Python to the typed tree: resolves names, and infers types."""
