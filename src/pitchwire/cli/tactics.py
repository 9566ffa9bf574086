"""`pitchwire tactics`."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from pitchwire.analytics.dtw import Warp
from pitchwire.analytics.tactics.tactics_settings import TacticsSettings
from pitchwire.cli.input_flags import ReadingFlags, SelectionFlags
from pitchwire.cli.output import OutputFlags, show_progress
from pitchwire.errors import InvalidArgumentError
from pitchwire.football.selection import SELECT_ALL
from pitchwire.processors.model import load_model
from pitchwire.studies import tactics as study

_Repeated = Annotated[tuple[str, ...], Parameter(negative="")]
_DEFAULT_SETTINGS = TacticsSettings()


@Parameter(name="*", group="Method")
@dataclass(frozen=True)
class MethodFlags:
    """The flags of `TacticsSettings`."""

    conceded: Annotated[bool, Parameter(negative="")] = False
    """Study the phases that each team concedes."""
    clusters: int | None = None
    """How many clusters: by default 100, or one for every ten phases if that is fewer."""
    top: int = _DEFAULT_SETTINGS.top
    """How many of the best clusters to mine and show."""
    rank: _Repeated = ("shots",)
    """What ranks the clusters, as NAME or NAME=WEIGHT: shots, goals, xg, threat, phases or a
    type of action. Repeatable."""
    weight: _Repeated = ()
    """A type's weight in a pattern, as TYPE=WEIGHT, in place of shot=2, pass=0.5 and 1 for the
    others. Repeatable."""
    warp: Warp = _DEFAULT_SETTINGS.warp
    """One alignment in two dimensions, or x and y apart."""
    patterns: int = _DEFAULT_SETTINGS.patterns
    """How many patterns to give for each cluster."""
    support: float = _DEFAULT_SETTINGS.support
    """The least share of a cluster's phases that a pattern must be in."""
    longest: int = _DEFAULT_SETTINGS.longest
    """The most steps in a pattern."""
    flank: float = _DEFAULT_SETTINGS.flank
    """The width of each flank, in metres."""
    box: float = _DEFAULT_SETTINGS.box
    """The depth of each box, in metres."""

    def to_settings(self) -> dict[str, Any]:
        """Return the arguments of `TacticsSettings`.

        Raises `InvalidArgumentError` for a malformed weight.
        """
        flags = asdict(self)
        weights = _parse_weights("--weight", flags.pop("weight"))
        return flags | {"rank": _parse_weights("--rank", self.rank), "weights": weights}


def run_tactics(
    paths: list[Path],
    /,
    *,
    team: _Repeated = (),
    show: Literal["clusters", "patterns", "phases"] = "clusters",
    save: Path | None = None,
    report: Path | None = None,
    model: Path | None = None,
    method: MethodFlags = MethodFlags(),
    selection: SelectionFlags = SELECT_ALL,
    reading: ReadingFlags = ReadingFlags(),
    output: OutputFlags = OutputFlags(),
) -> None:
    """Discover a team's patterns from its phases.

    Parameters
    ----------
    paths
        Files or directories of events.
    team
        The team to study, in place of every team. Repeatable.
    show
        Which table to print.
    save
        Also write the catalogue to a file, for recognising these tactics live.
    report
        Also write an HTML page with each tactic's pitch, patterns and phases.
    model
        A model from `pitchwire fit`, for xT and xG, in place of the shipped one.
    """
    settings = method.to_settings() | selection.active_filters
    with reading.open(paths, rounds=False, before=selection.before) as pool:
        with show_progress("Tactics") as report_progress:
            result = study.tactics(
                pool, team, model=load_model(model), progress=report_progress, **settings
            )
        if save:
            result.catalogue.save(save)
        if report:
            report.write_text(result.report(), "utf-8")
        output.show(getattr(result, show))


def _parse_weights(flag: str, arguments: tuple[str, ...]) -> dict[str, float]:
    weights = {}
    for pair in arguments:
        name, equals, weight = pair.partition("=")
        try:
            weights[name.strip()] = float(weight) if equals else 1.0
        except ValueError:
            raise InvalidArgumentError(f"{flag} {pair}: expected NAME=NUMBER") from None
    return weights
