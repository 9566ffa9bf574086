"""Parses free-form scores."""

import re
from functools import lru_cache
from typing import NamedTuple

from pitchwire.producers.readers.number_parsing import is_blank, parse_natural_number
from pitchwire.records import Fixture, FixtureStatus, Result, ResultStatus

MAX_GOALS = 200
_MAX_TEXT_LENGTH = 200
"""In characters. The patterns below take time quadratic in the text's length."""

Pair = tuple[int, int]

_DASH = r"\s*[-\u2010-\u2015−:x]\s*"
_PAIR = re.compile(rf"(?<![\d/.:-])(\d{{1,3}}){_DASH}(\d{{1,3}})(?![-/:.]?\d)")
_SHOOTOUT_AROUND_SCORE = re.compile(rf"\((\d+)\)\s*(\d+){_DASH}(\d+)\s*\((\d+)\)(.*)")
_SHOOTOUT_PER_SIDE = re.compile(
    rf"(\d+)\s*\((\d+)\){_DASH}(?:(\d+)\s*\((\d+)\)|\((\d+)\)\s*(\d+))(.*)"
)
_PENALTIES = re.compile(
    r"(?<![a-z])(p|pen[a-z]*|pso|pks?|shoot.?out|[in]\.? ?e|t\.?a\.?b|d\.?c\.?r)\b"
)
_EXTRA_TIME = re.compile(r"(?<![a-z])(a\.?e\.?t|e\.?t|extra time|n\.? ?v|a\.?p|d\.?t\.?s)\b")
_NO_SCORE = re.compile(r"p\W*p|[ac]\W[ac]|vs?\.?|tb[acd]|[-–:?\s]+|\d\d:\d\d")
_ABANDONED = re.compile(r"\b(aband\w*|abd|abn)\b")


class FinalScore(NamedTuple):
    """A match's final score, including extra time."""

    home: int
    away: int
    status: ResultStatus = "played"
    shootout: Pair | None = None

    def to_result(self, fixture: Fixture) -> Result:
        """Return this score as the result record of `fixture`."""
        home_shootout, away_shootout = self.shootout or (None, None)
        return Result(
            competition=fixture.competition,
            match=fixture.match,
            home_goals=self.home,
            away_goals=self.away,
            home_shootout=home_shootout,
            away_shootout=away_shootout,
            status=self.status,
        )


class ParsedScore(NamedTuple):
    """The outcome of a match as parsed from a row."""

    final: FinalScore | None = None
    half_time: Pair | None = None
    unplayed: FixtureStatus = "scheduled"
    unreadable: str | None = None
    """The text, if it is not a score."""


def parse_score(cell: str, remarks: str = "") -> ParsedScore:
    """Parse the score in one `cell`, with its status from the cell or `remarks`.

    >>> parse_score("2:1 (1:0)")[:2]
    (FinalScore(home=2, away=1, status='played', shootout=None), (1, 0))
    >>> {parse_score(text).final[::3] for text in ("(4) 1–1 (3)", "1-1 aet (4-3 pens)")}
    {(1, (4, 3))}
    >>> parse_score("P-P").unplayed, parse_score("02-Jan").unreadable
    ('postponed', '02-Jan')
    """
    if len(cell) > _MAX_TEXT_LENGTH:
        return ParsedScore(unreadable=cell)
    text = _move_shootout_to_end(cell.casefold().lstrip("'"))
    pairs = list(_PAIR.finditer(text))
    if not pairs or (_NO_SCORE.fullmatch(text) and int(pairs[0][1]) > 9 and ":" in text):
        unplayed = infer_fixture_status(f"{text} {remarks}")
        is_known = (
            is_blank(text) or _NO_SCORE.fullmatch(text) or infer_fixture_status(text) != "scheduled"
        )
        return ParsedScore(unplayed=unplayed, unreadable=None if is_known else cell)
    goals = [(int(pair[1]), int(pair[2])) for pair in pairs]
    shootout_index = _find_shootout_index(pairs, goals, text)
    shootout = goals.pop(shootout_index) if shootout_index is not None else None
    if not goals or max(map(max, [*goals, shootout or (0, 0)])) > MAX_GOALS:
        return ParsedScore(unreadable=cell)
    # Goals are never taken back, so the final score is the highest, and half-time's the lowest.
    final = max(goals, key=sum)
    lowest = min(goals, key=sum)
    if "agg" in text or any(home > final[0] or away > final[1] for home, away in goals):
        final = goals[0]
        goals = goals[:1]
    has_half_time = len(goals) > (2 if _EXTRA_TIME.search(text) else 1)
    status = infer_result_status(f"{text} {remarks}")
    return ParsedScore(FinalScore(*final, status, shootout), lowest if has_half_time else None)


def _move_shootout_to_end(text: str) -> str:
    if regex_match := _SHOOTOUT_AROUND_SCORE.fullmatch(text):
        return regex_match.expand(r"\2-\3 (\1-\4 pens)\5")
    if regex_match := _SHOOTOUT_PER_SIDE.fullmatch(text):
        return regex_match.expand(r"\1-\3\6 (\2-\4\5 pens)\7")
    return text


def _find_shootout_index(pairs: list[re.Match[str]], goals: list[Pair], text: str) -> int | None:
    """Return the index of the score beside a penalties keyword, or too high for half-time."""
    decisive_indexes = [index for index, (home, away) in enumerate(goals) if home != away]
    if keyword := _PENALTIES.search(text):

        def measure_distance(index: int) -> tuple[int, int]:
            start, end = pairs[index].span()
            between = text[end : keyword.start()] or text[keyword.end() : start]
            return sum(map(between.count, "(),;[]")), len(between)

        return (
            min(decisive_indexes, key=measure_distance, default=None)
            if pairs[1:] or decisive_indexes
            else None
        )
    is_level = goals[0][0] == goals[0][1] and not (_EXTRA_TIME.search(text) or "agg" in text)
    is_bracketed = text.endswith(")") and len(goals) == 2
    return (
        1
        if is_level and is_bracketed and decisive_indexes and max(goals[1]) > goals[0][0]
        else None
    )


@lru_cache(maxsize=2**12)
def parse_score_columns(home: str, away: str, remarks: str = "") -> ParsedScore:
    """Parse the cells `home` and `away`, each optionally with shoot-out goals, as in `1 (4)`."""
    if is_blank(home) and is_blank(away):
        return ParsedScore(unplayed=infer_fixture_status(remarks))
    goals = parse_natural_number(home), parse_natural_number(away)
    if goals[0] is not None and goals[1] is not None:
        return parse_score(f"{goals[0]}-{goals[1]}", remarks)
    parsed = parse_score(text := f"{home}-{away}", remarks)
    return parsed if not parsed.final or parsed.final.shootout else ParsedScore(unreadable=text)


def infer_result_status(text: str) -> ResultStatus:
    """Return whether `text` describes an awarded, abandoned or played match."""
    if re.search(r"\b(aw(ar)?de?d?|w/?o|walkover)\b", text, re.IGNORECASE):
        return "awarded"
    return "abandoned" if _ABANDONED.search(text.casefold()) else "played"


def infer_fixture_status(remarks: str) -> FixtureStatus:
    """Return the status of a match with no score, from `remarks`. Abandoned means postponed."""
    text = remarks.casefold().strip()
    if re.search(r"\b(canc|annul|void|called off|not played|c\Wc\b)", text):
        return "cancelled"
    is_postponed = re.search(r"\b(postp|ppd|pst\b|susp|p\W*p\b|a\Wa\b)", text)
    return "postponed" if is_postponed or _ABANDONED.search(text) else "scheduled"
