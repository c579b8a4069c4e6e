"""The two printers of a lowered tree: for upstream, and for the JIT."""
