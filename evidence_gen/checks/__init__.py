"""From measurements to statuses, without I/O. Each kind of check has a module, and `kinds.py` lists them."""
