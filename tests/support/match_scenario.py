"""A record factory for small synthetic matches."""

from datetime import timedelta

from harness import samples
from pitchwire.engine import ProcessorRegistry
from pitchwire.processors.odds.processor import OddsEntropy
from pitchwire.records import Odds, Period, Suspension
from pitchwire.testing import final_views

ODDS_REGISTRY = ProcessorRegistry([OddsEntropy])


class MatchScenario:
    """Creates one match's records.

    Quotes are timed in wall-clock minutes from kick-off, and other records in minutes of their
    period.
    """

    def __init__(self, match="m", home="Ayr", away="Bury", day=0):
        self.ids = {"competition": "c", "match": match}
        self.kickoff = samples.KICKOFF + timedelta(days=day)
        self.fixture = samples.make_fixture(**self.ids, kickoff=self.kickoff, home=home, away=away)

    def get_timestamp(self, minutes):
        return self.kickoff + timedelta(minutes=minutes)

    def make_quote(self, minutes, prices=(2, 4, 4), bookmaker="A", stage=None):
        stage = stage or ("early" if minutes < 0 else "inplay")
        triple = dict(zip(("home", "draw", "away"), prices, strict=True))
        return Odds(
            **self.ids, bookmaker=bookmaker, stage=stage, at=self.get_timestamp(minutes), **triple
        )

    def make_suspension(self, minutes, bookmaker="A"):
        return Suspension(**self.ids, bookmaker=bookmaker, at=self.get_timestamp(minutes))

    def make_period(self, number, minutes):
        return Period(**self.ids, period=number, start=self.get_timestamp(minutes))

    def make_clock(self, period, minutes, **fields):
        return samples.make_clock(minutes * 60, **self.ids, period=period, **fields)

    def make_goal(self, period, minutes, side="home"):
        return samples.make_goal(minutes * 60, **self.ids, period=period, side=side)

    def make_card(self, period, minutes, side="home", colour="red"):
        foul = {"type": "foul", "result": f"{colour}_card"}
        return samples.make_action(minutes * 60, **self.ids, period=period, side=side, **foul)

    def make_result(self, home, away, **fields):
        return samples.make_result(home, away, **self.ids, **fields)

    def compute_views(self, *records, registry=ODDS_REGISTRY):
        views = final_views(registry, [self.fixture, *records])
        prefix = f"match/c/{self.ids['match']}/"
        return {channel.removeprefix(prefix): view for channel, view in views.items()}
