"""Seasons in any format, in which the club that is first in alphabetical order always wins."""

from datetime import date, timedelta

from pitchwire.producers.pool import Pool
from pitchwire.studies.league import league as league_study
from tests.support import tables

CLUB_NAMES = (
    "Ash Birch Cedar Damson Elm Fir Gorse Hazel Ivy Juniper Kapok Larch Maple Nutmeg Oak Pine "
    "Quince Rowan"
)
CLUBS = CLUB_NAMES.split()


class SeasonBuilder:
    """Builds the rows of a results table by stage. Each stage starts a week after the last."""

    def __init__(self, start_date=date(2023, 7, 1)):
        self.rows = []
        self.day = start_date

    def add_round_robins(self, *groups, legs=2, labels=None, first_round=1):
        """Add concurrent round-robins. With `labels`, rounds are named "Label, Matchday 3"."""
        rows = []
        for group_index, clubs in enumerate(groups):
            for game in tables.make_league_games(clubs, legs, self.day):
                round_number = game.round + first_round - 1
                label = (
                    f"{labels[group_index]}, Matchday {round_number}".lstrip(", ") if labels else ""
                )
                rows.append(_make_row(game.day, game.home, game.away, label))
        self.rows += sorted(rows, key=lambda row: row["date"])
        self.day = self.rows[-1]["date"] + timedelta(weeks=1)
        return self

    def add_ties(self, *pairs, legs=1, label=""):
        for leg in range(legs):
            self.rows += [_make_row(self.day, *pair[:: -1 if leg else 1], label) for pair in pairs]
            self.day += timedelta(weeks=1)
        return self

    def write(self, path, rows=None, **columns):
        rows = [row | columns for row in self.rows[:rows]]
        lines = (";".join(map(str, row.values())) for row in rows)
        return tables.write_text_lines(path, ";".join(rows[0]), *lines)

    def build_pool(self, directory, league="Island League", rows=None, **columns):
        return Pool(self.write(directory / "season.csv", rows, league=league, **columns))


def _make_row(day, home, away, label):
    score = "1-0" if home < away else "0-1"
    return {"date": day, "home": home, "away": away, "score": score, "round": label}


def list_stage_formats(pool):
    return [(stage.kind, stage.legs) for stage in pool.season_records[0].stages]


def get_study_columns(pool, *fields):
    rows = [tuple(row[field] for field in fields) for row in league_study(pool).table]
    return rows if fields[1:] else [row[0] for row in rows]
