"""Player identity and name lookup in a style study."""

import pytest

from pitchwire.errors import PitchwireError
from pitchwire.studies.style import style
from pitchwire.wire import encode_lines
from tests.support.namesakes import make_namesake_records


@pytest.fixture(scope="module")
def styles(tmp_path_factory):
    path = tmp_path_factory.mktemp("roster") / "two.jsonl"
    path.write_bytes(encode_lines(make_namesake_records()))
    return style(path)


@pytest.mark.parametrize(
    ("names", "subject"),
    [
        (
            ["Kevin De Bruyne", "De Bruyne", "k. de bruyne", "kevin de bruyne hill"],
            "K. De Bruyne (Hill)",
        ),
        (["Harry Kane", "kane", "H. Kane", "Kane Hill", "1"], "Harry Kane (Hill, Dale)"),
        (["Sergio Aguero", "S. Agüero"], "Sergio Leonel Agüero del Castillo (Hill)"),
        (["James Smith", "4", "Smith 4"], "J. Smith (Hill, id 4)"),
        (["Martin Odegaard"], "M. Ødegaard (Hill)"),
        (["Danny Rose", "Dan Rose"], "D. Rose (Hill)"),
        (["Pierre-Emerick Aubameyang Dale"], "P. Aubameyang (Dale)"),
        (["Fernando Luiz"], "Fernandinho (Hill)"),
    ],
)
def test_player_lookup_accepts_name_variants(styles, names, subject):
    assert {styles.player(name).made_with["subject"] for name in [*names, subject]} == {subject}


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Smith", r"could be J. Smith \(Hill, id 3\); J. Smith \(Hill, id 4\)"),
        ("Aubameyang", r"could be P. Aubameyang \(Dale\); P. Aubameyang \(Hill\)"),
        ("Herbie Kane", "no player .* closest are Harry Kane"),
        ("Tom De Bruyne", "no player"),
        ("Kevin Hill", "no player"),
    ],
)
def test_player_lookup_rejects_ambiguous_or_unknown_name(styles, name, message):
    with pytest.raises(PitchwireError, match=message):
        styles.player(name)


def test_player_minutes_are_summed_by_id_across_clubs(styles):
    def count_actions_per_90(name):
        return sum(row["count"] for row in styles.player(name))

    assert [*map(count_actions_per_90, ("Kane", "John Smith", "James Smith"))] == pytest.approx(
        [120, 45, 36], 1e-3
    )


def test_similar_players_list_transferred_player_once_at_latest_club(styles):
    similar = styles.similar("John Smith", 10)
    assert [(row["team"], row["actions"]) for row in similar if row["player_id"] == "1"] == [
        ("Dale", 40)
    ]


def test_similar_players_report_renders_prototypes(styles):
    similar = styles.similar("John Smith", 10)
    assert "<ellipse" in styles.report(similar)
