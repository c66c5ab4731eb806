"""The scenario points that close a set's gaps (docs/plan.md).

`needs` says what is lacking, `allowed` which points the ODD allows, and `sizing` how many rows go to each.
`output` then draws them, writes them and runs the real checks on the file. `request` and `summary` are the ways in.
"""
