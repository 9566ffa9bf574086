from tests.support.tables import make_league_games, write_odds_csv, write_text_lines


def test_convert_is_idempotent(cli, tmp_path):
    path = write_odds_csv(tmp_path / "a.csv", make_league_games())
    first_run = cli(
        "convert", "--where", "div=SP1", "--column", "home=HomeTeam", path, encoding="utf-8"
    )
    second_run = cli(
        "convert", write_text_lines(tmp_path / "a.jsonl", first_run.stdout), encoding="utf-8"
    )
    assert (first_run.returncode, first_run.stderr, second_run.stdout) == (0, "", first_run.stdout)
    assert len(first_run.stdout.splitlines()) == 1 + 3 * len(make_league_games())


def test_convert_exits_0_for_skipped_rows_and_1_for_invalid_file(cli, tmp_path):
    games = make_league_games()
    write_odds_csv(tmp_path / "a.csv", [*games[1:], games[0]._replace(home_goals="two")])
    skipped_row_run = cli("convert", tmp_path)
    assert (skipped_row_run.returncode, skipped_row_run.stderr.count("\n")) == (0, 1)
    write_text_lines(tmp_path / "b.csv", "nothing,of,use")
    invalid_file_run = cli("convert", tmp_path)
    assert (invalid_file_run.returncode, invalid_file_run.stdout) == (1, skipped_row_run.stdout)
    assert "b.csv: no header" in invalid_file_run.stderr


def test_convert_reports_missing_file_in_one_line(cli, tmp_path):
    process = cli("convert", tmp_path / "a.csv")
    assert process.returncode == 1
    assert process.stderr == f"pitchwire: {tmp_path / 'a.csv'}: no such file or directory\n"
