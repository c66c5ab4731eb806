"""The objective catalogue and its mapping onto checks."""
