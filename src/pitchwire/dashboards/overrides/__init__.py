"""The operator console's score and clock commands, each of which produces manual records."""
