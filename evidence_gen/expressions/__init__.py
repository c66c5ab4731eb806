"""The language of `derived`, `where` and `when`. Text is parsed to a tree, and is never run as Python.

`syntax` parses, `binding` resolves names and kinds, `evaluation` computes on arrays and `intervals` on boxes.
"""
