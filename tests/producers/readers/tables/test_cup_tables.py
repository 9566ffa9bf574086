from pitchwire.producers.pool import Pool
from tests.support.tables import write_text_lines


def test_reader_parses_fbref_cup_table(tmp_path):
    rows = (
        "Semi-finals,,2024-04-30,Ash eng,2–1,de Birch,Park,Leg 1 of 2",
        "Semi-finals,,2024-05-01,Cedar es,,it Damson,Lane,Match Postponed",
        "Final,,2024-06-01,Ash eng,3–0,es Cedar,Bowl (Neutral Site),Match awarded to Ash",
    )
    pool = Pool(
        write_text_lines(tmp_path / "a.csv", "Round,Wk,Date,Home,Score,Away,Venue,Notes", *rows)
    )
    first, second, final = pool.listings
    assert first.fixture.home == "Ash"
    assert first.fixture.away == "Birch"
    assert second.fixture.status == "postponed"
    assert (final.fixture.neutral, final.facts[0].status) == (True, "awarded")
    assert [stage.legs for stage in pool.season_records[0].stages] == [2, 1]


def test_host_country_is_excluded_from_competition_name(tmp_path):
    rows = "2021-06-12,Ash,Birch,Island Cup,North", "2021-06-16,Birch,Ash,Island Cup,South"
    pool = Pool(write_text_lines(tmp_path / "a.csv", "date,home,away,tournament,country", *rows))
    assert [rules.competition for rules in pool.season_records] == ["island-cup-2021"]
