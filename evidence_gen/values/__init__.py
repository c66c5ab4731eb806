"""From the columns of a block to the values that the scan counts and the identities that it compares."""
