"""The scenario points that close a set's gaps (docs/plan.md).

`shortfall` says what is lacking, `candidates` which points the ODD allows, and `design` how many rows go to each.
`points` then draws them, and `rehearsal` runs the real checks on the file.
"""
