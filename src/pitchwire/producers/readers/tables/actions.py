"""A plain table of actions in SPADL's columns, as socceraction writes it or a club tags it."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from functools import partial
from math import isnan
from typing import Any

import msgspec
from msgspec.structs import replace

from pitchwire.name_normalization import normalize_name
from pitchwire.producers.listing import UNDATED, Listing, Notes
from pitchwire.producers.options import Options
from pitchwire.producers.readers import files
from pitchwire.producers.readers.dates import build_kickoff, parse_time
from pitchwire.producers.readers.event_data import build_match_records, infer_ended_periods
from pitchwire.producers.readers.number_parsing import is_blank, parse_natural_number
from pitchwire.producers.readers.results import parse_team_name
from pitchwire.producers.readers.tables.direction import has_sides_reversed, normalize_direction
from pitchwire.producers.readers.tables.layouts import TableLayout
from pitchwire.producers.readers.tables.notation import parse_date_column, parse_decimal_columns
from pitchwire.producers.readers.tables.text_table import TextTable, normalize_heading
from pitchwire.record_normalization import clamp_coordinates
from pitchwire.records import (
    ACTION_RESULTS,
    ACTION_TYPES,
    BODY_PARTS,
    OTHER_SIDE,
    SIDES,
    Action,
    Fixture,
    Side,
)

LAYOUT = TableLayout(
    {
        "period": "periodid half",
        "seconds": "timeseconds",
        "team": "teamname teamid side",
        "type": "typename actiontype typeid",
        "result": "resultname resultid outcome",
        "side": "",
        "match": "gameid matchid game",
        "id": "actionid",
        "player": "playername playerid",
        "player_id": "",
        "xg": "statsbombxg shotstatsbombxg expectedgoals",
        "team_id": "",
        "x": "startx",
        "y": "starty",
        "end_x": "",
        "end_y": "",
        "bodypart": "bodypartname bodypartid",
        "competition": "",
        "date": "gamedate matchdate kickoff",
        "home": "hometeam hometeamname hometeamid",
        "away": "awayteam awayteamname awayteamid",
    },
    required=("period", "seconds", "team", "type", "result"),
)
SOURCE = "actions"
_NUMERIC_FIELDS = ("seconds", "x", "y", "end_x", "end_y", "xg")


def read(table: TextTable, options: Options, notes: Notes) -> Iterator[Listing]:
    """Yield a listing for each match in `table`, counting invalid rows in `notes`."""
    stem = files.strip_compression_suffix(table.path).stem
    matches = defaultdict(list)
    competitions = table.parse_fields(
        lambda cell: _parse_identifier(cell) or "actions", "competition"
    )
    ids = table.parse_fields(lambda cell: _parse_identifier(cell) or stem[:200], "match")
    for row, key in enumerate(zip(competitions, ids, strict=True)):
        matches[key].append(row)
    days = parse_date_column(table, options.dates)
    times = table.parse_fields(parse_time, "date")
    warn = partial(notes.warn, table.path)
    team_ids = {name: key for key, name in _extract_stable_ids(table, "team", "team_id").items()}
    player_ids = _extract_stable_ids(table, "player", "player_id")
    for (competition, match), rows in matches.items():
        match_table = table.select_rows(rows)
        day = days[rows[0]]
        time_of_day = times[rows[0]]
        teams, has_explicit_sides = _infer_teams(match_table)
        if len(teams) != 2 or len({*teams.values()}) != 2:
            cause = "rows of a match that does not have two teams"
            notes.skip(match_table.path, match_table.describe_row(0), cause, len(match_table))
            continue
        fixture = Fixture(
            competition=competition,
            match=match,
            kickoff=build_kickoff(day, time_of_day, options.timezone or "UTC") if day else UNDATED,
            home=teams["home"],
            away=teams["away"],
            source=SOURCE,
            home_id=team_ids.get(teams["home"]),
            away_id=team_ids.get(teams["away"]),
        )
        actions = _deduplicate_actions(
            list(_parse_actions(match_table, fixture, player_ids, notes))
        )
        if not has_explicit_sides and options.direction != "acting" and has_sides_reversed(actions):
            warn("no side or home column: the team that attacks x = 105 is assumed to be at home")
            fixture, actions = _swap_sides(fixture, actions)
        elif not has_explicit_sides:
            warn("no side or home column: the team that acts first is assumed to be at home")
        if actions := normalize_direction(actions, options.direction, warn):
            lengths = {action.period: action.seconds for action in actions}
            events = partial(
                build_match_records, fixture, actions, lengths, infer_ended_periods(lengths)
            )
            yield Listing(fixture, events=events)


def is_from_action_table(listing: Listing) -> bool:
    """Return whether `listing` was read from a table of actions, not from records made from one."""
    return listing.provenance.kind == "provider" and listing.fixture.source == SOURCE


def _extract_stable_ids(table: TextTable, name_field: str, id_field: str) -> dict[str, str]:
    """Return the name of each id, or nothing if the ids could be shirt numbers or are reused."""
    pairs = set(
        zip(
            table.parse_fields(_parse_identifier, id_field),
            table.parse_fields(_parse_name, name_field),
            strict=True,
        )
    )
    id_name_pairs = [(key, name) for key, name in pairs if key and name]
    could_be_shirt_numbers = all(key.isdecimal() and len(key) < 3 for key, _ in id_name_pairs)
    return (
        {}
        if could_be_shirt_numbers or len(dict(id_name_pairs)) < len(id_name_pairs)
        else dict(sorted(id_name_pairs))
    )


def _swap_sides(fixture: Fixture, actions: list[Action]) -> tuple[Fixture, list[Action]]:
    names = {"home": fixture.away, "away": fixture.home}
    fixture = replace(fixture, **names, home_id=fixture.away_id, away_id=fixture.home_id)
    return fixture, [replace(action, side=OTHER_SIDE[action.side]) for action in actions]


def _list_actors(table: TextTable) -> list[tuple[str, str]]:
    """Return each row's unparsed side, and its team."""
    sides = table.parse_fields(str.casefold, "side" if "side" in table else "team")
    return list(zip(sides, table.parse_fields(_parse_team, "team"), strict=True))


def _infer_teams(table: TextTable) -> tuple[dict[Side, str], bool]:
    """Return the teams, and whether a column gives their sides.

    If not, the first to act is home.
    """
    actors = [(side, team) for side, team in _list_actors(table) if team]
    team_by_side = dict(reversed(actors))
    home = _parse_team(table["home"][0])
    away = _parse_team(table["away"][0])
    by_id = dict(
        zip(
            table.parse_fields(_parse_team, "team_id"),
            table.parse_fields(_parse_team, "team"),
            strict=True,
        )
    )
    home, away = (team and by_id.get(team, team) for team in (home, away))
    if any(side in team_by_side for side in SIDES):
        names = zip(SIDES, (home, away), strict=True)
        return {
            side: _resolve_team_name(team_by_side.get(side), name, side) for side, name in names
        }, True
    tally = Counter(team for _, team in actors)
    most_frequent = {team for team, _ in tally.most_common(2)}
    teams = [team for team in tally if team in most_frequent]
    if home in teams or away in teams:
        home = home if home in teams else next((team for team in teams if team != away), home)
        away = next((team for team in teams if team != home), away)
        return {"home": home or "Home", "away": away or "Away"}, True
    return dict(zip(SIDES, teams, strict=False)), False


def _parse_actions(
    table: TextTable, fixture: Fixture, player_ids: Container[str], notes: Notes
) -> Iterator[Action]:
    sides = {fixture.get_team(side).casefold(): side for side in SIDES} | {
        side_name: side_name for side_name in SIDES
    }
    common_fields = {"competition": fixture.competition, "match": fixture.match}
    cells = _parse_fields(table)
    ids = table.parse_fields(_parse_identifier, "player_id")
    cells["player_id"] = [key if key in player_ids else None for key in ids]
    for row, (side, team) in enumerate(_list_actors(table)):
        fields = {name: values[row] for name, values in cells.items()} | common_fields
        actor = side if side in sides else team.casefold()
        fields |= {"side": sides.get(actor, actor), "order": row, "id": fields["id"] or str(row)}
        try:
            yield msgspec.convert(clamp_coordinates(fields), Action)
        except msgspec.ValidationError as error:
            problem, _, field = str(error).rstrip("`").partition(" - at `$.")
            location = f"{table.describe_row(row)}: {problem[:100]}"
            notes.skip(table.path, location, f"rows with a bad {field}")


def _resolve_team_name(team: str | None, fallback: str, side: Side) -> str:
    """Return `team`, or `fallback` if the team column only repeats `side`."""
    return team if team and team.casefold() != side else fallback or side.title()


def _parse_fields(table: TextTable) -> dict[str, list[Any]]:
    """Return each action field's values by row. An unparsable cell keeps its text."""
    fields: dict[str, list[Any]] = {
        "id": table.parse_fields(_parse_identifier, "id"),
        "player": table.parse_fields(_parse_name, "player"),
        "period": table.parse_fields(lambda cell: parse_natural_number(cell) or cell, "period"),
        "type": table.parse_fields(_make_enum_parser(ACTION_TYPES), "type"),
        "result": table.parse_fields(_make_enum_parser(ACTION_RESULTS), "result"),
        "bodypart": table.parse_fields(_make_enum_parser(BODY_PARTS, blank="foot"), "bodypart"),
    }
    present = [field for field in _NUMERIC_FIELDS if field in table]
    measures = parse_decimal_columns(table, [table.fields[field] for field in present])
    for field, values in zip(present, measures.T.tolist(), strict=True):
        fields[field] = [
            value if not isnan(value) else None if is_blank(cell) else cell
            for value, cell in zip(values, table[field], strict=True)
        ]
    return fields


def _parse_team(cell: str) -> str:
    return parse_team_name(_parse_identifier(cell) or "")


def _parse_name(cell: str) -> str | None:
    return normalize_name(_parse_identifier(cell) or "") or None


def _parse_identifier(cell: str) -> str | None:
    """Parse an id or a name. pandas writes integers as 7.0 in a column with missing values."""
    return None if is_blank(cell) else re.sub(r"^(\d+)[.,]0+$", r"\1", cell)[:200]


def _make_enum_parser(names: Sequence[str], blank: str = "") -> Callable[[str], str]:
    """Return a parser for `names` in any case and spacing, or SPADL's numbers for them."""
    spellings = {normalize_heading(name): name for name in names} | {"": blank}
    spellings |= {str(number): name for number, name in enumerate(names)}
    return lambda cell: spellings.get(normalize_heading(_parse_identifier(cell) or ""), cell)


def _deduplicate_actions(actions: list[Action]) -> list[Action]:
    """Drop repeated rows, and give unique ids to different actions that share one."""
    action_by_id: dict[str, Action] = {}
    for action in actions:
        if first := action_by_id.get(action.id):
            if replace(action, order=first.order) == first:
                continue
            action = replace(action, id=f"{action.id[:180]}#{action.order}")
        action_by_id[action.id] = action
    return sorted(action_by_id.values(), key=lambda action: (action.period, action.seconds))
