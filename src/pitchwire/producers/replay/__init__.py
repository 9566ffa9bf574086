"""Past matches, sent as if they were live."""
