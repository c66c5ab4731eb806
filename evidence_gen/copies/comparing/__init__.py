"""The ids, groups and values that tables share, and those that recur within one table."""
