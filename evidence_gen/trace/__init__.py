"""The catalogues of objectives, what answers each of their items, and the matrix. Computes no statistics."""
