"""Sportec: its events are rewritten so that kloppy keeps saves, tackles and booked fouls."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import Any, ClassVar
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

from pitchwire.producers.leagues import resolve_competition
from pitchwire.producers.readers import files
from pitchwire.producers.readers.kloppy.base_reader import KloppyMatch
from pitchwire.producers.readers.score_parsing import FinalScore
from pitchwire.records import Competition, Fixture, Result

_TAG_ATTRIBUTE = "PitchwireTag"
"""Carries a tag through kloppy, which copies an event's attributes to `raw_event`."""
_TAGS_BY_PATH = {
    ".//Cross": "CROSS",
    "BallClaiming[@Type='InterceptedBall']": "AS_INTERCEPTION",
    "OtherBallAction[@DefensiveClearance='true']": "AS_CLEARANCE",
}
_WON_TACKLE = (
    "TacklingGame[@Type='ground'][@WinnerRole='withoutBallControl'][@PossessionChange='true']"
)
_FOUL_REASON = re.compile(r"foul|hand", re.IGNORECASE)
_MAX_CARD_DELAY = timedelta(minutes=2)
"""A card is logged when it is shown, which may be after an advantage or a treatment."""


class SportecMatch(KloppyMatch):
    """The German league's events and match information."""

    provider = "Sportec"
    loader = "sportec.load_event"
    roles: ClassVar = {
        "event_data": rb"<PutDataRequest.*<Event ",
        "meta_data": rb"<MatchInformation",
    }

    def prepare_inputs(self) -> dict[str, bytes]:
        root = fromstring(self.contents["event_data"])
        teams = fromstring(self.contents["meta_data"]).iter("Team")
        # Corrections are appended, and kloppy puts an event in the last period that it saw begin.
        events = sorted(root.findall("Event"), key=_get_event_sort_key)
        for event in events:
            _set_event_tag(event)
        team_ids = {team.attrib["TeamId"] for team in teams}
        root[:] = list(_insert_saves(_merge_cards_into_fouls(events), team_ids))
        return self.contents | {"event_data": tostring(root)}

    def build_competition(self) -> Competition:
        head = files.read_head(self.paths["meta_data"]).decode(errors="replace")
        general = dict(re.findall(r'\b(CompetitionName|Season|Type)="([^"]{1,80})"', head)[::-1])
        if general.get("Type") != "Ligabetrieb" or "CompetitionName" not in general:
            return super().build_competition()
        name = general["CompetitionName"]
        season = general.get("Season")
        return resolve_competition(name, season, country="Germany")

    def build_result(self, fixture: Fixture) -> Result | None:
        if b'BreakingOff="true"' not in self.contents["event_data"]:
            return super().build_result(fixture)
        score = self.dataset.metadata.score
        return FinalScore(score.home, score.away, "abandoned").to_result(fixture)

    def extract_tags(self, event: Any) -> set[str]:
        tag = (event.raw_event or {}).get(_TAG_ATTRIBUTE)
        return {tag} if tag else set()


def _parse_event_time(event: Element) -> datetime:
    return datetime.fromisoformat(event.attrib["EventTime"])


def _get_event_sort_key(event: Element) -> tuple[datetime, bool]:
    return _parse_event_time(event), event.find("KickOff") is None


def _set_event_tag(event: Element) -> None:
    for path, tag in _TAGS_BY_PATH.items():
        if event.find(path) is not None:
            event.set(_TAG_ATTRIBUTE, tag)
    if (tackle := event.find(_WON_TACKLE)) is not None:
        event.set(_TAG_ATTRIBUTE, "AS_TACKLE")
        tackle.set("Team", tackle.attrib["WinnerTeam"])
        tackle.set("Player", tackle.attrib["Winner"])


def _merge_cards_into_fouls(events: Iterable[Element]) -> list[Element]:
    """Return `events` without the cautions for a logged foul, which is tagged with the card."""
    merged = []
    last_fouls: dict[str | None, Element] = {}
    for event in events:
        if (foul := event.find("Foul")) is not None:
            last_fouls[foul.get("Fouler")] = event
        caution = event.find("Caution")
        if caution is not None and _FOUL_REASON.search(caution.get("Reason", "")):
            foul_event = last_fouls.pop(caution.get("Player"), None)
            if (
                foul_event is not None
                and _parse_event_time(event) - _parse_event_time(foul_event) <= _MAX_CARD_DELAY
            ):
                is_yellow = caution.get("CardColor") == "yellow"
                foul_event.set(_TAG_ATTRIBUTE, "YELLOW_CARD" if is_yellow else "RED_CARD")
                continue
        merged.append(event)
    return merged


def _insert_saves(events: Iterable[Element], team_ids: set[str]) -> Iterator[Element]:
    """Yield `events`, with the keeper's action after each saved shot, which has none."""
    for event in events:
        yield event
        shot = event.find(".//ShotAtGoal[SavedShot]")
        if shot is None:
            continue
        (keeper_team_id,) = team_ids - {shot.get("Team")}
        save_event = Element(
            "Event",
            {_TAG_ATTRIBUTE: "AS_SAVE"},
            EventId=f"{event.get('EventId')}-save",
            EventTime=event.attrib["EventTime"],
        )
        save = SubElement(save_event, "Save", Team=keeper_team_id)
        if keeper_id := shot.findall("SavedShot")[0].get("GoalKeeper"):
            save.set("Player", keeper_id)
        yield save_event
