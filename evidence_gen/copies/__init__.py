"""Whether rows, groups or images are copies of others: their digests, the comparisons, and the signs of a copy."""
