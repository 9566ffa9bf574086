"""Revision numbers for the records that this process creates."""

import time


def generate_revision(last: int = 0) -> int:
    """Return a revision above `last`: Unix milliseconds, which rise even after a state loss."""
    return max(last + 1, time.time_ns() // 10**6)
