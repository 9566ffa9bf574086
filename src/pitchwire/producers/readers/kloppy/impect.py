"""Impect: events and line-ups for each match, and lists for a season, in separate directories."""

from collections.abc import Mapping
from datetime import UTC
from functools import cached_property
from typing import Any, ClassVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pitchwire.producers.leagues import resolve_competition
from pitchwire.producers.readers import files
from pitchwire.producers.readers.event_data import infer_ended_periods, parse_round
from pitchwire.producers.readers.kloppy.base_reader import KloppyMatch
from pitchwire.producers.readers.score_parsing import FinalScore
from pitchwire.records import Competition, Fixture, Instant, Result

_PASS_TYPES = {"PASS", "KICK_OFF", "THROW_IN", "FREE_KICK", "GOAL_KICK", "CORNER"}


class _Lineups(Struct, rename="camel"):
    id: int | None = None
    iteration_id: int | None = None
    date_time: Instant | None = None


class ImpectMatch(KloppyMatch):
    """kloppy reads the events. The date, competition, round and score are in the other files."""

    provider = "Impect"
    loader = "impect.load"
    roles: ClassVar = {
        "event_data": rb'^\[.*"gameTimeInSec"',
        # The players' KPIs also have `squadHome`.
        "lineup_data": rb'^\{.*"squad(Home|Away)".*"(shirtNumber|startingPositions)"',
    }
    list_roles: ClassVar = {
        "squads": rb'^\[.*"countryId".*"access"',
        "players": rb'^\[.*"commonname"',
        "matches": rb'^\[.*"homeSquadId"',
        "iterations": rb'^\[.*"competition".*"dataVersion"',
        "countries": rb'^\[.*"fifaCode"',
    }

    def prepare_inputs(self) -> dict[str, bytes]:
        events = msgspec.json.decode(self.contents["event_data"], type=list[dict[str, Any]])
        for event in events:
            # A pass with no end has `"pass": null`, where kloppy requires an object.
            if event.get("actionType") in _PASS_TYPES and not event.get("shot"):
                event["pass"] = event.get("pass") or {"receiver": None}
        inputs = {
            "event_data": events,
            "squads_data": self.lists["squads"],
            "players_data": self.lists["players"],
        }
        return self.contents | {role: msgspec.json.encode(data) for role, data in inputs.items()}

    def build_competition(self) -> Competition:
        season = self._find_entry("iterations", self._lineups.iteration_id)
        if not (entry := season.get("competition")):
            return super().build_competition()
        country = self._find_entry("countries", entry.get("countryId")).get("fifaName")
        name = entry["name"].removeprefix("1. ")[:200]
        cup = entry.get("type") != "League"
        return resolve_competition(name, season.get("season"), country=country, cup=cup)

    def build_fixture(self, competition: Competition) -> Fixture:
        fixture = super().build_fixture(competition)
        kickoff = self._lineups.date_time
        day = self._find_entry("matches", self._lineups.id).get("matchDay")
        return replace(
            fixture,
            kickoff=kickoff.astimezone(UTC) if kickoff else fixture.kickoff,
            round=parse_round(day["index"] + 1, competition) if day else None,
        )

    def build_result(self, fixture: Fixture) -> Result | None:
        """Return the result only if decided in normal time.

        Any other is scored from the actions.
        """
        match = self._find_entry("matches", self._lineups.id)
        if match.get("resultType") != "REGULAR":
            return None
        home, away = (int(match["goals"][side]["fullTime"]) for side in ("home", "away"))
        return FinalScore(home, away).to_result(fixture)

    def list_ended_periods(self, lengths: Mapping[int, float]) -> list[int]:
        return infer_ended_periods(lengths)

    def format_full_name(self, player: Any) -> str:
        entry = self._players.get(str(player.player_id), {})
        return f"{entry.get('firstname') or ''} {entry.get('lastname') or ''}"

    @cached_property
    def _lineups(self) -> _Lineups:
        return files.load_json(self.paths["lineup_data"], _Lineups)

    @cached_property
    def _players(self) -> dict[str, Any]:
        return {str(entry["id"]): entry for entry in self.lists["players"]}

    def _find_entry(self, role: str, entry_id: int | None) -> dict[str, Any]:
        return next((entry for entry in self.lists[role] if entry["id"] == entry_id), {})
