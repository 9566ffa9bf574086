"""`pitchwire style` and its subcommands."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter, validators

from pitchwire.cli.input_flags import ReadingFlags, SelectionFlags
from pitchwire.cli.output import OutputFlags, show_progress
from pitchwire.cli.unused_flags import reject_flags
from pitchwire.errors import InvalidArgumentError
from pitchwire.football.selection import SELECT_ALL
from pitchwire.processors.model import load_model
from pitchwire.studies.style import Styles, style
from pitchwire.table import Table

_Repeated = Annotated[tuple[str, ...], Parameter(negative="")]
_Positive = Parameter(validator=validators.Number(gte=1))
_DEFAULT_DISPLAY_ROWS = 20

app = App(name="style", help="Profile and compare the styles of teams and players.")


@Parameter(name="*")
@dataclass(frozen=True)
class StyleFlags:
    """The flags that every question of style takes."""

    model: Path | None = None
    """A model from `pitchwire fit`, in place of the shipped one."""
    report: Path | None = None
    """Also write an HTML page that draws the answer on pitches."""
    top: Annotated[int | None, _Positive] = None
    """How many rows to give: by default 20 in a table, and all in a report, JSON or an export."""
    selection: SelectionFlags = SELECT_ALL
    reading: ReadingFlags = ReadingFlags()
    output: OutputFlags = OutputFlags()

    def run_query(self, paths: list[Path], query: Callable[[Styles], Table]) -> None:
        """Run `query` on the styles of `paths`, and write the requested outputs."""
        reject_flags(["prices"], "on a style study, which uses no odds")
        model = load_model(self.model)
        with self.reading.open(paths, rounds=False, before=self.selection.before) as pool:
            with show_progress("Scoring") as report_progress:
                styles = style(
                    pool, model=model, progress=report_progress, **self.selection.active_filters
                )
            table = query(styles)
            table = replace(table, rows=table.rows[: self.top])
            if self.report:
                self.report.write_text(styles.report(table), "utf-8")
            if self.output.json or self.output.export or "matches" in table[0]:
                self.output.show(table)
            else:
                self.output.show(_format_for_display(table, self.top or _DEFAULT_DISPLAY_ROWS))


def _format_for_display(table: Table, top: int) -> Table:
    """Return the first `top` rows, with `count` and `usual` renamed after the two subjects."""
    provenance = table.made_with
    names = {"count": provenance["subject"], "usual": provenance.get("reference")}
    rows = [{names.get(key, key): row[key] for key in table.shown} for row in table.rows[:top]]
    return replace(table, rows=rows, shown=())


_DEFAULT_FLAGS = StyleFlags()


@app.default
def show_teams(paths: list[Path], /, *, study: StyleFlags = _DEFAULT_FLAGS) -> None:
    """A row for each team: how far its style is from the league's, and where most."""
    study.run_query(paths, Styles.teams)


@app.command
def profile(
    paths: list[Path], /, *, team: str = "", player: str = "", study: StyleFlags = _DEFAULT_FLAGS
) -> None:
    """One team's or one player's style, against the average.

    Parameters
    ----------
    team
        The team, or a part of its name.
    player
        The player's name, a part of it, or their id. Add the team to tell namesakes apart.
    """
    if bool(team) == bool(player):
        raise InvalidArgumentError("pass either --team or --player")
    study.run_query(paths, lambda styles: styles.team(team) if team else styles.player(player))


@app.command
def compare(
    paths: list[Path],
    /,
    *,
    team: _Repeated = (),
    player: _Repeated = (),
    study: StyleFlags = _DEFAULT_FLAGS,
) -> None:
    """Two teams, or two players.

    Parameters
    ----------
    team
        Give it twice.
    player
        Give it twice.
    """
    if sorted([len(team), len(player)]) != [0, 2]:
        raise InvalidArgumentError("pass --team twice, or --player twice")
    query = Styles.compare_teams if team else Styles.compare_players
    study.run_query(paths, lambda styles: query(styles, *(team or player)))


@app.command
def similar(
    paths: list[Path],
    /,
    *,
    player: str,
    min_actions: Annotated[int | None, _Positive] = None,
    study: StyleFlags = _DEFAULT_FLAGS,
) -> None:
    """The players most like one player.

    Parameters
    ----------
    player
        The player's name, a part of it, or their id.
    min_actions
        Leave out players with fewer atomic actions: by default 500, or the median player's if less.
    """
    study.run_query(paths, lambda styles: styles.similar(player, min_actions))


@app.command
def match(
    paths: list[Path],
    /,
    *,
    team: str,
    match: str,
    against: str | None = None,
    study: StyleFlags = _DEFAULT_FLAGS,
) -> None:
    """A team in one match, against its usual style or against another match.

    Parameters
    ----------
    team
        The team, or a part of its name.
    match
        The match's id, its date, or the opponent, such as 'Chelsea away'.
    against
        Another match, in place of all the team's others.
    """
    study.run_query(paths, lambda styles: styles.match(team, match, against))


@app.command(alias="defense")
def defence(
    paths: list[Path], /, *, team: _Repeated = (), study: StyleFlags = _DEFAULT_FLAGS
) -> None:
    """How a team makes its opponents deviate; or two teams side by side; or a row for each.

    Parameters
    ----------
    team
        The team, or a part of its name. Give it twice to compare two.
    """
    queries: list[Callable[..., Table]] = [
        Styles.defences,
        Styles.defence,
        Styles.compare_defences,
    ]
    if len(team) >= len(queries):
        raise InvalidArgumentError("pass --team once or twice, or omit it for every team")
    study.run_query(paths, lambda styles: queries[len(team)](styles, *team))
