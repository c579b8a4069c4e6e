"""The conversion patterns of `shape-lower`, one topic a file."""
