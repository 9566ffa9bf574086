"""Records and an in-process operator console for the tests of score reconciliation."""

import asyncio
import time

from harness.samples import MATCH_KEY_FIELDS, make_action, make_fixture
from pitchwire.dashboards.gateway.services import GatewayServices
from pitchwire.dashboards.overrides.journal import CommandLog
from pitchwire.dashboards.overrides.match_state import ConsoleMatchState, MatchAddress
from pitchwire.state.batch import WriteBatch
from pitchwire.state.receipt import Receipt
from pitchwire.state.sqlite import SqliteStore


def list_passes(first_minute, last_minute, period=1):
    """Return continuous play: a pass every 30 seconds between two minutes of `period`."""
    times = range(first_minute * 60, last_minute * 60 + 1, 30)
    return [make_action(seconds, period=period, id=f"p{period}-{seconds}") for seconds in times]


class InProcessConsole:
    """Applies commands to one match in a store. Also the intake, which raises `error` if set."""

    def __init__(self, *records):
        self.store = SqliteStore()
        self.error = None
        self.command_log = CommandLog(GatewayServices(self.store, None, None, self.store, self))
        self.write_records(make_fixture(), *records)

    def write_records(self, *records):
        self.store.write(WriteBatch({MatchAddress(**MATCH_KEY_FIELDS): list(records)}))

    async def post(self, records, unreadable):
        if self.error:
            raise self.error
        self.write_records(*records)
        return Receipt(applied=len(records))

    def execute(self, *commands):
        """Apply `commands`, and return the match."""
        for command in commands:
            asyncio.run(self.command_log.execute(MatchAddress(**MATCH_KEY_FIELDS), command))
        return self.load_state().match

    def load_state(self, later=0):
        return ConsoleMatchState(self.store, MatchAddress(**MATCH_KEY_FIELDS), time.time() + later)
