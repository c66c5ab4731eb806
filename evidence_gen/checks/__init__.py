"""Step 3, assess: pure functions from tallies to measures and statuses. Does no I/O."""
