"""What is kept of a table's images, and the search for copies among them."""
