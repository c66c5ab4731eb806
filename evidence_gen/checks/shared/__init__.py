"""What several kinds of check rest on. None of these modules is a kind of check."""
