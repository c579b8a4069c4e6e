"""From linalg on buffers to fast loops for the CPU."""
