"""Guards on the rules of bufferization."""
