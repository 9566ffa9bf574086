"""A processor, and a `pitchwire` program, that fail on actions by certain players."""

import itertools
import os
import re
import sys
import time
from contextlib import suppress

from pitchwire.football.match import Match
from pitchwire.processors.base import Processor
from pitchwire.processors.view import View
from pitchwire.records import Action

POISON_PLAYER = "Poison"
SECRET = "secret-token-4711"
PROGRAM = (sys.executable, "-m", "tests.support.faulty_plugins")
"""`pitchwire` with `inject_build_error` applied."""
TIMEOUT_VARIABLE = "TEST_PROCESSOR_TIMEOUT"
"""In PROGRAM's environment: the seconds that replace the watchdog's CALL_TIMEOUT."""


def _raise_secret():
    raise ConnectionError(f"https://example.invalid/?key={SECRET}")


def _loop_forever():
    while True:
        with suppress(Exception):
            time.sleep(0)


def _ignore_interruptions():
    while True:
        with suppress(BaseException):
            time.sleep(3600)


_FAILURES_BY_PLAYER = {
    "raise": _raise_secret,
    "exit": lambda: sys.exit(SECRET),
    "sleep": lambda: time.sleep(3600),
    "loop": _loop_forever,
    "backtrack": lambda: re.fullmatch("(a+)+b", "a" * 64),
    "ignore-interruptions": _ignore_interruptions,
    "hold-gil": lambda: sum(itertools.repeat(0)),
}


class ActionCount(View, frozen=True):
    """How many actions there have been."""

    channel = "match/{competition}/{match}/action-count"

    action_count: int


class ActionCounter(Processor):
    """Fails in the mode named by the `player` of the match's last action."""

    views = (ActionCount,)

    def match_views(self, match):
        if match.actions and (fail := _FAILURES_BY_PLAYER.get(match.actions[-1].player)):
            fail()
        yield ActionCount(len(match.actions))


def inject_build_error(set_attribute):
    """Make building or extending a match raise on an action by POISON_PLAYER.

    `set_attribute` is `setattr`, or `monkeypatch.setattr` in a test.
    """
    load_records = Match._load
    extend_match = Match.extend

    def check_records(records):
        if any(type(record) is Action and record.player == POISON_PLAYER for record in records):
            raise IndexError(SECRET)
        return records

    def load_checked_records(match, effective):
        check_records(effective.records)
        load_records(match, effective)

    set_attribute(Match, "_load", load_checked_records)
    set_attribute(Match, "extend", lambda self, records: extend_match(self, check_records(records)))


if __name__ == "__main__":
    from pitchwire.cli import main
    from pitchwire.streams import watchdog

    inject_build_error(setattr)
    if timeout := os.environ.get(TIMEOUT_VARIABLE):
        watchdog.CALL_TIMEOUT = float(timeout)
        watchdog.SHUTDOWN_TIMEOUT = float(timeout) / 4
    main()
