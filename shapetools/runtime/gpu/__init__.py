"""The passes that turn parallel loops into kernels and their launches."""
