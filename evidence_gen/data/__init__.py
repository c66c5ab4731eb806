"""Every reader. Tables of any format come as blocks of the wanted columns. Bad input is refused, never guessed at.

`sources` is the way in. `places` finds the files, `formats` says how each is read, and `blocks` drives the reading.
"""
