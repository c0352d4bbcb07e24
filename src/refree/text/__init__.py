"""Text as ragged integer arrays, and the n-gram kernels that everything else shares."""
