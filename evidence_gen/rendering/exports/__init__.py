"""The matrix and the long lists, for other tools. One module a format."""
