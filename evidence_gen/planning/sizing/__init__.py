"""How many rows a plan has, and how many go to each candidate."""
