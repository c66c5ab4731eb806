"""From checks, catalogue and review records to the matrix and `results.json`. Computes no statistics."""
