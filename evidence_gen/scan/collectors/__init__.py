"""A collector counts one thing in a block of rows, for a field of `Tally`. `common/merging.py` merges the counts."""
