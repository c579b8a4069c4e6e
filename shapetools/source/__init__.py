"""Reading IR, contexts and diagnostics."""
