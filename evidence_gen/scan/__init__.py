"""Step 2, scan: files to tallies, in one streaming pass on all cores. Judges nothing."""
