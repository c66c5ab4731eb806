"""From data files to a project file to start from.

`files` finds the sets, `columns` sorts their columns by the first rows, `survey` reads all rows once,
`choice` and `parameters` make the proposals, and `text` words them. `draft` runs these in order.
"""
