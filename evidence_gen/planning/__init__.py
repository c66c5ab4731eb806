"""What to add to a set to close its gaps (docs/plan.md).

`summary` gives every assessment a lower bound and the flights to collect. `request` runs the `plan` command: it samples
allowed points (`candidates`), chooses how many rows go to each (`design`, `placing`), and writes them (`file`).
"""
