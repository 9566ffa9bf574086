"""Derives each match's context from the other matches of its competition."""

from collections import defaultdict
from collections.abc import Iterator
from math import inf

from pitchwire.football.competition.stage_rules import CompetitionFormat
from pitchwire.football.competition.team_names import TeamNames
from pitchwire.football.competition.ties import Goals, build_ties
from pitchwire.football.match import DEFAULT_CONTEXT, Match, MatchContext
from pitchwire.records import Competition, Fixture
from pitchwire.stages import Stage

_OVERTAKEN_AFTER = 4 * 3600.0
"""Seconds between two kick-offs, after which the earlier match is surely over."""
_OVERTAKEN_IN_PLAY_AFTER = 5 * 86_400.0
"""The same for a match with a clock. It exceeds a round, whose matches may be sent interleaved."""


class Schedule:
    """A competition's fixtures and final scores. After changing them, call `update`."""

    def __init__(self, rules: Competition) -> None:
        self._format = CompetitionFormat(rules)
        self._fixtures: dict[str, Fixture] = {}
        self._scores: dict[str, Goals | None] = {}
        """Of the knock-out matches that count, and None for those that are not over."""
        self._names = TeamNames()
        self._contexts: dict[str, MatchContext] = {}
        """The contexts that differ from a plain league match's."""
        self._is_dirty = False
        # The engine has no clock: the competition's time is the last kick-off known to have come.
        self._started_kickoffs: dict[str, float] = {}
        self._deadlines: dict[str, float] = {}
        """For each match that has begun and has no result, the kick-off that overtakes it."""
        self._played_without_result: set[str] = set()
        """The matches in `_deadlines` whose second half, or a later period, has ended."""
        self._overtaken: set[str] = set()

    def get_context(self, match_id: str) -> MatchContext:
        """Return the context of `match_id`, as of the last `update`."""
        context = self._contexts.get(match_id, DEFAULT_CONTEXT)
        return context._replace(is_overtaken=True) if match_id in self._overtaken else context

    def set_rules(self, rules: Competition) -> None:
        """Use `rules` from the next `update`."""
        if rules != self._format.rules:
            self._format = CompetitionFormat(rules)
            self._is_dirty = True

    def is_knockout(self, fixture: Fixture) -> bool:
        """Return whether `fixture` is a leg of a tie, whose score other legs depend on."""
        stage = self._format.resolve_stage(fixture)
        return stage is not None and stage.kind == "knockout"

    def put_match(self, match: Match, *, has_begun: bool = False) -> None:
        """Add or update `match`. Pass `has_begun` if it was built without its actions."""
        self._started_kickoffs.pop(match.id, None)
        if has_begun or match.has_begun:
            self._started_kickoffs[match.id] = match.kickoff
        self._deadlines.pop(match.id, None)
        self._played_without_result.discard(match.id)
        if (deadline := _compute_deadline(match)) is not None:
            self._deadlines[match.id] = deadline
            if match.is_played:
                self._played_without_result.add(match.id)
        fixture = match.source_fixture
        previous_fixture = self._fixtures.get(match.id)
        score = _get_final_score(match)
        if previous_fixture == fixture and self._scores.get(match.id, ()) == score:
            return
        self._fixtures[match.id] = fixture
        self._scores.pop(match.id, None)
        if score != ():
            self._scores[match.id] = score or None
        is_in_table = self._is_in_table(fixture)
        has_new_name = (
            not self._names.has_spellings(fixture)
            or self._names.rename_teams(fixture) is not fixture
        )
        self._is_dirty |= not is_in_table or has_new_name or previous_fixture not in (None, fixture)

    def remove_match(self, match_id: str) -> None:
        """Remove `match_id`, if it is present."""
        for by_match in self._scores, self._started_kickoffs, self._deadlines:
            by_match.pop(match_id, None)
        self._is_dirty |= self._fixtures.pop(match_id, None) is not None

    def update(self) -> list[str]:
        """Recompute the contexts, and return the ids of the matches whose context has changed."""
        return list(dict.fromkeys([*self._update_contexts(), *self._update_overtaken()]))

    def _update_overtaken(self) -> list[str]:
        previous = self._overtaken
        now = max(self._started_kickoffs.values(), default=-inf) if self._deadlines else -inf
        self._overtaken = {
            match_id
            for match_id, deadline in self._deadlines.items()
            if deadline <= now
            and not (
                match_id in self._played_without_result
                and self._is_in_table(self._fixtures[match_id])
            )
        }
        return sorted((previous ^ self._overtaken) & self._fixtures.keys())

    def _is_in_table(self, fixture: Fixture) -> bool:
        return self._format.resolve_stage(fixture) is not None and not self.is_knockout(fixture)

    def _update_contexts(self) -> list[str]:
        if not self._is_dirty:
            return []
        self._names = TeamNames(self._fixtures.values())
        previous = self._contexts
        self._contexts = dict(self._compute_contexts())
        self._is_dirty = False  # Last, so that an update that raises is repeated.
        return [
            match_id
            for match_id in self._fixtures
            if previous.get(match_id) != self._contexts.get(match_id)
        ]

    def _compute_contexts(self) -> Iterator[tuple[str, MatchContext]]:
        ties: defaultdict[tuple[Stage, frozenset[str]], list[Fixture]] = defaultdict(list)
        for match_id, source_fixture in self._fixtures.items():
            fixture = self._names.rename_teams(source_fixture)
            stage = self._format.resolve_stage(source_fixture)
            if stage and stage.kind == "knockout" and match_id in self._scores:
                ties[stage, frozenset((fixture.home, fixture.away))].append(fixture)
            elif not stage or fixture is not source_fixture:
                yield (
                    match_id,
                    MatchContext(
                        self._get_renamed_teams(fixture), is_format_known=stage is not None
                    ),
                )
        for (stage, _), fixtures in ties.items():
            fixtures.sort(key=lambda fixture: (fixture.kickoff, fixture.match))
            legs = [(fixture, self._scores[fixture.match]) for fixture in fixtures]
            for fixture, tie in zip(fixtures, build_ties(stage, legs), strict=True):
                yield fixture.match, MatchContext(self._get_renamed_teams(fixture), tie)

    def _get_renamed_teams(self, fixture: Fixture) -> tuple[str, str] | None:
        return None if fixture is self._fixtures[fixture.match] else (fixture.home, fixture.away)


def _compute_deadline(match: Match) -> float | None:
    if match.is_market_only:
        return match.kickoff + _OVERTAKEN_AFTER
    if match.result or not match.clock.period:
        return None
    # A match may be played long after its listed kick-off.
    setting = match.clock.manual_setting
    dates = [period.start for period in match.clock.periods.values()]
    dates += [setting.at] if setting and setting.at else []
    return max([match.kickoff, *(date.timestamp() for date in dates)]) + _OVERTAKEN_IN_PLAY_AFTER


def _get_final_score(match: Match) -> Goals | tuple[()] | None:
    """The score once play has stopped, None until then, and () if the match will never count.

    This does not ask whether the match is finished, as that depends on its context.
    """
    if match.status in ("abandoned", "cancelled"):
        return ()
    return (match.goals[0], match.goals[1]) if match.is_played else None
