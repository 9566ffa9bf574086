"""Small competitions in any format, written as lines such as "A 2-1 B"."""

import re
from datetime import timedelta

from harness.samples import KICKOFF, make_fixture, make_result
from pitchwire.engine import ProcessorRegistry
from pitchwire.processors.league.processor import League
from pitchwire.processors.settings import Settings
from pitchwire.processors.summary.processors import Scoreboard
from pitchwire.records import Competition
from pitchwire.testing import final_views

LEAGUE_PROCESSORS = ProcessorRegistry([League, Scoreboard], Settings(forecast_runs=200))


def make_competition_rules(*stages, **fields):
    return Competition(competition="league", stages=stages, **fields)


def parse_result_lines(lines, week=0, **fields):
    """Return records for one match a week from `week`, with ids w0, w1… "A - B" is unplayed."""
    records = []
    for week_number, line in enumerate(lines.split(", "), week):
        home, home_goals, away_goals, away = re.fullmatch(r"(\w+) (\d*)-(\d*) (\w+)", line).groups()
        schedule_fields = {
            "match": f"w{week_number}",
            "kickoff": KICKOFF + timedelta(weeks=week_number),
            "round": None,
        }
        records.append(make_fixture(home=home, away=away, **schedule_fields | fields))
        if home_goals:
            records.append(make_result(int(home_goals), int(away_goals), match=f"w{week_number}"))
    return records


def compute_table_view(records):
    return final_views(LEAGUE_PROCESSORS, records)["league/league/table"]


def compute_table_columns(records, *fields):
    field_tuples = [
        tuple(row[field] for field in fields) for row in compute_table_view(records)["rows"]
    ]
    return field_tuples if fields[1:] else [values[0] for values in field_tuples]
