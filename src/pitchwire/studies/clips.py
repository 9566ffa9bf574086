"""A match's moments as clips of its video, for Sportscode, Nacsport or a spreadsheet."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from math import inf
from os import PathLike
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from pitchwire.analytics.tactics.descriptions import format_type_name
from pitchwire.analytics.valuation import START_KINDS, ValuedActions, to_phase_columns
from pitchwire.atomic_write import write_atomically
from pitchwire.engine import ProcessorRegistry
from pitchwire.errors import InsufficientDataError, InvalidArgumentError, format_parameter
from pitchwire.football.clock import format_minute
from pitchwire.football.match import Match
from pitchwire.processors.settings import Settings
from pitchwire.processors.style.processor import Style
from pitchwire.processors.style.views import MatchStyle
from pitchwire.processors.tactics.processor import Tactics
from pitchwire.processors.tactics.views import MatchPhases, MatchTactics
from pitchwire.processors.view import View
from pitchwire.producers.pool import Source, as_pool
from pitchwire.queries.match_loader import MatchLoader
from pitchwire.queries.match_views import query_match_views
from pitchwire.records import PITCH_LENGTH, SHOOTOUT, SHOTS, SIDES, Side
from pitchwire.reports.content.match_statistics import ValuedMatch
from pitchwire.studies.coaching import find_listing
from pitchwire.studies.export import export
from pitchwire.studies.phases import build_provenance
from pitchwire.table import Row, Table

LEAD_IN = 10.0
LEAD_OUT = 5.0
_LABELS = ("team", "minute", "player", "set_up_by", "how", "outcome", "xg", "note")
_COLOURS = {"home": (0, 29298, 45746), "away": (54741, 24158, 0)}
"""The reports' blue and orange, in Sportscode's 16 bits a channel."""
_INVALID_XML_CHARACTERS = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_ALERT_SECONDS = 60.0
_MARKER_SECONDS = 1.0
_MARKER_COLOUR = (32768, 32768, 32768)


class _Moment(NamedTuple):
    side: Side
    kind: str
    period: int
    start: float
    end: float
    labels: Row


@dataclass(repr=False)
class Clips(Table):
    """A row for each clip. `start` and `end` are seconds of the video."""

    kickoffs: Mapping[int, float] = field(default_factory=dict)
    """The second of the video at which each period starts."""

    def save(self, path: str | PathLike[str]) -> None:
        """Write the clips to `path`: a Sportscode timeline for `.xml`, or else by `export`."""
        if Path(path).suffix.lower() == ".xml":
            with write_atomically(Path(path)) as file:
                file.write(self._encode_timeline())
        else:
            export(self, path)

    def _encode_timeline(self) -> bytes:
        root = Element("file")
        instances = SubElement(root, "ALL_INSTANCES")
        rows = SubElement(root, "ROWS")
        # Sportscode aligns the first instance with the start of the timeline, so one is at 0.
        markers = {"Video start": 0.0} | {
            f"Period {period} start": round(start, 2)
            for period, start in self.kickoffs.items()
            if start >= 0
        }
        first_marker_id = max((clip["id"] for clip in self), default=0) + 1
        for marker_id, (code, start) in enumerate(markers.items(), first_marker_id):
            end = round(start + _MARKER_SECONDS, 2)
            _add_element(instances, "instance", ID=marker_id, start=start, end=end, code=code)
            _add_element(rows, "row", code=code, **dict(zip("RGB", _MARKER_COLOUR, strict=True)))
        for clip in self:
            times = {name: clip[name] for name in ("start", "end", "code")}
            instance = _add_element(instances, "instance", ID=clip["id"], **times)
            for name in _LABELS:
                if clip[name] is not None:
                    group = "xG" if name == "xg" else name.replace("_", " ").capitalize()
                    _add_element(instance, "label", group=group, text=clip[name])
        for side, code in sorted({(clip["side"], clip["code"]) for clip in self}):
            _add_element(rows, "row", code=code, **dict(zip("RGB", _COLOURS[side], strict=True)))
        indent(root)
        timeline: bytes = tostring(root, "utf-8", xml_declaration=True)
        return timeline


def _add_element(parent: Element, name: str, **children: object) -> Element:
    element = SubElement(parent, name)
    for child, text in children.items():
        SubElement(element, child).text = _INVALID_XML_CHARACTERS.sub(" ", str(text))
    return element


def clips(
    source: Source,
    match: str | None = None,
    *,
    offsets: Mapping[int, float] | None = None,
    lead_in: float = LEAD_IN,
    lead_out: float = LEAD_OUT,
    settings: Settings | None = None,
) -> Clips:
    """Return the goals, shots, cards, set pieces, high regains, tactics and alerts of a match.

    `source` is the files or a `Pool`. `match` is an id or "HOME v AWAY", and is optional if there
    is only one. `offsets` maps a period to the video second of its kick-off; an omitted period
    follows the previous one directly, and the first starts at 0. `lead_in` and `lead_out` are the
    seconds added before and after each clip. `settings` supplies the model and the catalogue.

    Raises `PitchwireError` if the match is not found or has no events, or a time is invalid.
    """
    if not (0 <= lead_in < inf and 0 <= lead_out < inf):
        raise InvalidArgumentError(
            f"{format_parameter('lead_in', lead_in)} and {format_parameter('lead_out', lead_out)} "
            "must be finite, and 0 seconds or more"
        )
    pool = as_pool(source, rounds=False)
    settings = settings or Settings()
    listing = find_listing(pool, match)
    fixture = listing.fixture
    title = f"{fixture.home} v {fixture.away}"
    # Loaded on its own first, so that an invalid argument fails before the history is read.
    loaded_match = MatchLoader(pool).load(listing)
    if not (loaded_match and len(loaded_match.columns)):
        raise InsufficientDataError(f"{title} has no events, and clips need them")
    kickoffs = _compute_kickoff_offsets(loaded_match, offsets or {})
    if loaded_match.goals != loaded_match.score.goals:
        event_score = "-".join(map(str, loaded_match.score.goals))
        pool.notes.warnings.append(
            f"{title}: the events, and so the clips, have it as {event_score}"
        )
    registry = ProcessorRegistry([Style, Tactics], settings)
    xg_level, views = query_match_views(pool, fixture, registry)
    loaded_match.xg_level = xg_level
    valued_match = ValuedMatch(
        loaded_match, ValuedActions.from_match(loaded_match, settings.model.threat)
    )
    moments = [
        *_iter_action_moments(valued_match),
        *_iter_phase_moments(valued_match, views),
        *_iter_alert_moments(loaded_match, views),
    ]
    rows = [
        {
            "id": number,
            "code": f"{fixture.get_team(moment.side)} {moment.kind}",
            "start": round(max(kickoffs[moment.period] + moment.start - lead_in, 0), 2),
            "end": round(max(kickoffs[moment.period] + moment.end + lead_out, 0), 2),
            "side": moment.side,
            "period": moment.period,
            "seconds": moment.start,
            **dict.fromkeys(_LABELS),
            "team": fixture.get_team(moment.side),
            "minute": format_minute(moment.period, moment.start),
            **moment.labels,
        }
        for number, moment in enumerate(
            sorted(moments, key=lambda moment: (moment.period, moment.start)), 1
        )
    ]
    visible_columns = ("start", "end", "code", "minute", "player", "how", "outcome")
    return Clips(rows, title, visible_columns, build_provenance(settings.model), kickoffs)


def _compute_kickoff_offsets(match: Match, offsets: Mapping[int, float]) -> dict[int, float]:
    lengths = match.clock.lengths
    if unplayed := sorted(offsets.keys() - lengths.keys(), key=str):
        raise InvalidArgumentError(
            f"an offset is given for period {unplayed[0]!r}, which was not played"
        )
    kickoffs = {}
    previous_offset = -inf
    default_offset = 0.0
    for period, length in sorted(lengths.items()):
        kickoffs[period] = offsets.get(period, default_offset)
        if not previous_offset < kickoffs[period] < inf:
            raise InvalidArgumentError(f"period {period} must start after the one before it")
        previous_offset = kickoffs[period]
        default_offset = kickoffs[period] + length
    return kickoffs


def _iter_action_moments(valued_match: ValuedMatch) -> Iterator[_Moment]:
    match = valued_match.match
    action_measures = valued_match.measures
    cards = {
        incident.action.id: incident.kind
        for incident in match.score.incidents
        if incident.kind != "goal"
    }
    for row, action in enumerate(match.actions):
        time_span = (action.period, action.seconds, action.seconds)
        player_label = {"player": action.player}
        if action.id in cards:
            yield _Moment(
                action.side,
                format_type_name(cards[action.id]).capitalize(),
                *time_span,
                player_label,
            )
        if action.period == SHOOTOUT and action.type in SHOTS:
            outcome = {"outcome": "scored" if action.scorer else "missed"}
            yield _Moment(action.side, "Shoot-out", *time_span, player_label | outcome)
        if row >= len(match.columns):
            continue
        if action_measures["high_regains"][row]:
            yield _Moment(action.side, "High regain", *time_span, player_label)
        if action.type in SHOTS or action.scorer:
            shot = valued_match.build_shot(row)
            labels: Row = player_label | {
                "set_up_by": shot.made_by,
                "how": shot.origin,
                "outcome": shot.outcome,
            }
            if action_measures["shots"][row]:
                labels = labels | {"xg": round(shot.xg, 2)}
                yield _Moment(action.side, "Shot", *time_span, labels)
            if action.scorer:
                yield _Moment(action.scorer, "Goal", *time_span, labels)


def _iter_phase_moments(valued_match: ValuedMatch, views: list[View]) -> Iterator[_Moment]:
    """Yield the attacking set pieces, and each use of a side's top tactics."""
    ranks = next(view.tactic for view in views if isinstance(view, MatchPhases))
    names = {
        (side, tactic.rank): tactic.name
        for view in views
        if isinstance(view, MatchTactics)
        for side, side_tactics in zip(SIDES, (view.home, view.away), strict=True)
        for tactic in (side_tactics.tactics[: side_tactics.top] if side_tactics else ())
    }
    phases = valued_match.play.phases
    for phase, rank, outcome in zip(
        phases, ranks, to_phase_columns(phases)["outcome"], strict=True
    ):
        side = SIDES[phase["side"]]
        start = START_KINDS[phase["start_kind"]]
        time_span = int(phase["period"]), float(phase["start"]), float(phase["end"])
        labels = {
            "player": valued_match.match.actions[phase["first"]].player,
            "outcome": format_type_name(outcome),
        }
        if start in ("corner", "penalty") or (
            start == "free_kick" and phase["start_x"] > PITCH_LENGTH / 2
        ):
            yield _Moment(side, format_type_name(start).capitalize(), *time_span, labels)
        if rank and (side, rank) in names:
            yield _Moment(side, "Tactic", *time_span, labels | {"how": names[side, rank]})


def _iter_alert_moments(match: Match, views: list[View]) -> Iterator[_Moment]:
    """Yield the minute that triggered each style alert."""
    for alert in (alert for view in views if isinstance(view, MatchStyle) for alert in view.alerts):
        end = 60 * (alert.elapsed - match.clock.compute_elapsed(alert.period, 0))
        time_span = alert.period, round(max(end - _ALERT_SECONDS, 0), 2), end
        yield _Moment(alert.side, "Style alert", *time_span, {"note": alert.text})
