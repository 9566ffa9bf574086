"""Converts F24, F7 and the XML of MA1 and MA3 to the JSON layout of MA3."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any
from xml.etree.ElementTree import Element
from zoneinfo import ZoneInfo

from pitchwire.producers.readers.dates import check_years
from pitchwire.producers.readers.event_data import find_by_tag
from pitchwire.producers.readers.opta.events import FULL_TIME, PERIOD_END

ENDED = "Ended"
"""An F24 shows only that play is over, not the status of the result."""

_LISTS = {"match", "contestant", "period", "event", "qualifier", "lineUp", "player", "substitute"}
_WRAPPERS = {"contestants", "periods", "events"}
_COUNTRIES: dict[str | None, str] = {
    "English Premier League": "England",
    "French Ligue 1": "France",
    "German Bundesliga": "Germany",
    "Italian Serie A": "Italy",
    "Spanish La Liga": "Spain",
}
_F7_STATUSES: dict[str | None, str] = {
    "Abandoned": "Abandoned",
    "Postponed": "Postponed",
    "Void": "Cancelled",
}
_F24_FIELDS = {
    "id": "id", "type_id": "typeId", "period_id": "periodId", "min": "timeMin", "sec": "timeSec",
    "team_id": "contestantId", "player_id": "playerId", "outcome": "outcome", "x": "x", "y": "y",
    "last_modified": "lastModified", "event_id": "eventId",
}  # fmt: skip


def from_xml(root: Element) -> dict[str, Any]:
    """Convert the XML feed `root` to MA3's JSON layout."""
    if root.tag == "Games":
        return {"match": [_convert_f24(game) for game in root.iter("Game")]}
    if root.tag == "SoccerFeed":
        # A second document, when there is one, is about the first leg.
        return {"match": [_convert_f7(document) for document in root.findall("SoccerDocument")[:1]]}
    return _as_json(root)


def _as_json(element: Element) -> dict[str, Any]:
    """Convert an MA feed's XML `element` to its JSON equivalent."""
    fields: dict[str, Any] = {"name": (element.text or "").strip() or None, **element.attrib}
    for child in _iter_children(element):
        tag = child.tag.rpartition("}")[2]
        if tag in _LISTS:
            fields.setdefault(tag, []).append(_as_json(child))
        else:
            fields[tag] = _as_json(child)
    if isinstance(scores := fields.get("scores"), dict):
        scores.pop("name")
    return fields


def _iter_children(element: Element) -> Iterator[Element]:
    for child in element:
        yield from child if child.tag.rpartition("}")[2] in _WRAPPERS else [child]


def _convert_f24(game: Element) -> dict[str, Any]:
    get = game.get
    events = [_convert_f24_event(event) for event in game.iter("Event")]
    final_whistle = (str(PERIOD_END), str(FULL_TIME))
    is_over = any((event.get("typeId"), event.get("periodId")) == final_whistle for event in events)
    score = {side: get(f"{side}_score") for side in ("home", "away")}
    teams = [
        {"id": get(f"{side}_team_id"), "name": get(f"{side}_team_name"), "position": side}
        for side in score
        if get(f"{side}_team_id")
    ]
    return {
        "matchInfo": {
            "id": get("id"),
            "week": get("matchday"),
            "contestant": teams,
            **_format_date_and_time(_parse_london_time(get("game_date"))),
            **_build_competition_fields(get("competition_name"), get("season_name")),
        },
        "liveData": {
            "matchDetails": _build_match_details(ENDED if is_over else "Playing", total=score),
            "event": events,
        },
    }


def _convert_f24_event(event: Element) -> dict[str, Any]:
    fields = {
        ma3_name: event.get(name) for name, ma3_name in _F24_FIELDS.items() if event.get(name)
    }
    qualifiers = [
        {"qualifierId": qualifier.get("qualifier_id"), "value": qualifier.get("value")}
        for qualifier in event
    ]
    return {
        **fields,
        "timeStamp": _parse_london_time(event.get("timestamp")),
        "qualifier": qualifiers,
    }


def _convert_f7(document: Element) -> dict[str, Any]:
    text = document.findtext
    sides = document.findall("MatchData/TeamData")
    names = {team.get("uID"): team.findtext("Name") for team in document.findall("Team")}
    teams = [
        {
            "id": side.get("TeamRef", "").removeprefix("t"),
            "name": names.get(side.get("TeamRef")),
            "position": side.get("Side", "").lower(),
        }
        for side in sides
    ]
    total, pen = (
        {side.get("Side", "").lower(): side.get(name) for side in sides}
        for name in ("Score", "ShootOutScore")
    )
    people = {player.get("uID"): player for player in document.iter("Player")}
    group = text("Competition/Round/Pool")
    stage = text("Competition/Round/Name")
    date = text("MatchData/MatchInfo/Date")
    return {
        "matchInfo": {
            "id": document.get("uID", "").removeprefix("f"),
            "week": text("Competition/Stat[@Type='matchday']"),
            "contestant": teams,
            "stage": {"name": "Group stage" if group and stage in (None, "Round") else stage},
            "series": {"name": group},
            **_format_date_and_time(datetime.fromisoformat(date) if date else None),
            **_build_competition_fields(
                text("Competition/Name"),
                text("Competition/Stat[@Type='season_name']"),
                cup=bool(group or stage),
            ),
        },
        "liveData": {
            "matchDetails": _build_match_details(_infer_f7_status(document), total=total, pen=pen),
            "lineUp": [_convert_f7_sheet(side, people) for side in sides],
            "substitute": [
                _convert_f7_substitution(side, change)
                for side in sides
                for change in side.iter("Substitution")
            ],
        },
    }


def _infer_f7_status(document: Element) -> str:
    """An abandoned match reaches full time too, so the result's type has precedence."""
    period = {info.get("Period") for info in document.iterfind("MatchData/MatchInfo")}
    result = {element.get("Type") for element in document.iterfind("MatchData/MatchInfo/Result")}
    default_status = "Played" if "FullTime" in period else "Playing"
    return find_by_tag(_F7_STATUSES, period | result, default_status)


def _convert_f7_sheet(side: Element, people: dict[str | None, Element]) -> dict[str, Any]:
    players = []
    for entry in side.iter("MatchPlayer"):
        person = people.get(entry.get("PlayerRef"), entry)
        first, last, known_name = (
            person.findtext(f"*/{tag}", "") for tag in ("First", "Last", "Known")
        )
        players.append(
            {
                "playerId": entry.get("PlayerRef", "").removeprefix("p"),
                "matchName": known_name or f"{first} {last}".strip(),
                "firstName": first,
                "lastName": last,
                "shirtNumber": entry.get("ShirtNumber") or None,
                "position": "Substitute" if entry.get("Status") == "Sub" else entry.get("Position"),
                "subPosition": entry.get("SubPosition"),
            }
        )
    team = side.get("TeamRef", "").removeprefix("t")
    return {"contestantId": team, "formationUsed": side.get("Formation"), "player": players}


def _convert_f7_substitution(side: Element, change: Element) -> dict[str, Any]:
    get = change.get
    return {
        "contestantId": side.get("TeamRef", "").removeprefix("t"),
        "periodId": get("Period") if get("Period", "").isdecimal() else 0,
        "timeMin": get("Time") or 1,
        "timeMinSec": f"{get('Min')}:{get('Sec') or 0}" if get("Min") else None,
        "playerOffId": get("SubOff", "").removeprefix("p"),
        "playerOnId": get("SubOn", "").removeprefix("p"),
    }


def _parse_london_time(text: str | None) -> datetime | None:
    """F24's times are London's, wherever the match is played."""
    if not text:
        return None
    check_years(local := datetime.fromisoformat(text))
    return local.replace(tzinfo=ZoneInfo("Europe/London")).astimezone(UTC)


def _format_date_and_time(kickoff: datetime | None) -> dict[str, str]:
    if not kickoff:
        return {}
    check_years(kickoff)
    date, time = kickoff.astimezone(UTC).isoformat().split("T")
    return {"date": date, "time": time}


def _build_competition_fields(
    competition: str | None, season: str | None, cup: bool = False
) -> dict[str, Any]:
    season = season and season.removeprefix("Season ")
    competition = _COUNTRIES.get(competition, competition)
    competition_fields = {"name": competition, "competitionFormat": "cup" if cup else ""}
    return {"competition": competition_fields, "tournamentCalendar": {"name": season}}


def _build_match_details(status: str, **scores: dict[str, str | None]) -> dict[str, Any]:
    complete_scores = {
        name: score for name, score in scores.items() if score and all(score.values())
    }
    return {"matchStatus": status, "scores": complete_scores}
