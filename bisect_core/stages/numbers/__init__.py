"""The hunt for a number that moved, and the comparison of kernels."""
