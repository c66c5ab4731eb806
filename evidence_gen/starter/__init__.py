"""From data files to a project file to start from.

`files` finds the sets, `columns` sorts their columns by a look at the first rows, `survey` reads all rows once,
`parameters` and `keys` make the proposals, and `text` words them. `draft` runs these in order.
"""
