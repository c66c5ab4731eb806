"""The scenario points that close a set's gaps (method, "The plan that closes the loop"). No I/O.

`shortfall` says what is lacking and `design` how many rows go where, both in counts alone. `points` then draws them.
"""
