"""`init`: from data files to a project file to start from.

`files` finds the sets, `columns` sorts their columns by the first rows, `survey` reads all rows, `proposals` chooses
parameters and keys, and `text` words them.
"""
