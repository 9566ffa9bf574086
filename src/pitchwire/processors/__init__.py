"""The processors: adapters with no I/O that turn matches into views, using `analytics`."""
