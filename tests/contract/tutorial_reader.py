import re
from datetime import datetime

from pitchwire.producers.listing import Listing
from pitchwire.records import Fixture, Result


def claims(path, head, options):
    return head.startswith(b"# scorelines")


def read(paths, options, notes):
    for path in paths:
        for number, line in enumerate(path.read_text("utf-8").splitlines()[1:], 2):
            if not (found := re.fullmatch(r"(\S+) (.+) (\d+)-(\d+) (.+)", line)):
                notes.skip(path, f"line {number}", "lines without a score")
                continue
            day, home, scored, conceded, away = found.groups()
            ids = {"competition": path.stem, "match": f"{day}-{home}"}
            kickoff = datetime.fromisoformat(f"{day}T15:00Z")
            fixture = Fixture(**ids, kickoff=kickoff, home=home, away=away, source="scorelines")
            result = Result(**ids, home_goals=int(scored), away_goals=int(conceded))
            yield Listing(fixture, [result])
