"""Helpers for lists of fixtures."""

from collections import Counter

from pitchwire.records import Fixture


def get_kickoff_ordinal(fixture: Fixture) -> int:
    """Return the kick-off date of `fixture` as a proleptic Gregorian ordinal."""
    return fixture.kickoff.toordinal()


def count_matches_by_team(fixtures: list[Fixture]) -> Counter[str]:
    """Return the number of `fixtures` in which each team plays."""
    return Counter([fixture.home for fixture in fixtures] + [fixture.away for fixture in fixtures])
