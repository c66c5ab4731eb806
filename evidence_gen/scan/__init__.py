"""From files to tallies, in one streaming pass on all cores. Judges nothing."""
