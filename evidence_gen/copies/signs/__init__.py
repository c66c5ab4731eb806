"""Whether rows or images are copies of others, between tables and within one. Several kinds of check ask."""
