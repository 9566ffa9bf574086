"""Season metrics from every football-data file against pandas; Shin's method against `shin`."""

from functools import partial

import numpy as np
import pandas as pd
import shin as peer

from harness.measure import DATA_DIRECTORY, make_comparison, measure_seconds
from pitchwire.analytics.pricing.margin import remove_margin_shin
from pitchwire.producers.pool import as_pool
from pitchwire.studies.odds import odds
from pitchwire.studies.quote_matrix import QuoteMatrix

ODDS_DIRECTORY = DATA_DIRECTORY / "football-data"
MATCH_COLUMNS = ["Date", "HomeTeam", "AwayTeam", "FTHG", "FTAG"]
AGGREGATE_PREFIXES = ("Max", "Avg", "Bb")


def find_bookmakers(columns):
    stems = {name[:-1] for name in columns if name.endswith("H")}
    stems = {stem for stem in stems if {f"{stem}D", f"{stem}A"} <= set(columns)}
    closing = {stem for stem in stems if stem.endswith("C") and stem[:-1] in stems}
    return sorted(stem for stem in stems - closing if not stem.startswith(AGGREGATE_PREFIXES))


def compute_match_entropies(frame, columns):
    prices = frame[columns]
    if (prices.dtypes != "float64").any():
        prices = prices.apply(pd.to_numeric, errors="coerce")
    prices = prices.to_numpy(float).reshape(len(frame), -1, 3)
    implied = 1 / np.where(prices > 1, prices, np.nan)
    fair = implied / implied.sum(axis=2, keepdims=True)
    return pd.DataFrame(-(fair * np.log2(fair)).sum(axis=2), frame.index).mean(axis=1)


def read_odds_frame(path):
    """Return a frame of only the match and price columns, and the price columns' names."""
    with path.open(encoding="latin-1") as file:
        bookmakers = find_bookmakers(file.readline().rstrip().split(","))
    columns = [book + outcome for book in bookmakers for outcome in "HDA"]
    selected_columns = [*MATCH_COLUMNS, *columns]
    return pd.read_csv(path, usecols=selected_columns, encoding="latin-1", index_col=False), columns


def compute_with_pandas(paths):
    """Compute season entropies. Like pitchwire, parse dates, teams and scores, and deduplicate."""
    frames = []
    for path in paths:
        frame, columns = read_odds_frame(path)
        entropies = compute_match_entropies(frame, columns) if columns else np.nan
        frames.append(
            frame[MATCH_COLUMNS].assign(
                entropy=entropies, division=path.stem, season=path.parent.name
            )
        )
    rows = pd.concat(frames, ignore_index=True)
    rows["Date"] = pd.to_datetime(rows["Date"], format="mixed", dayfirst=True, errors="coerce")
    for team in "HomeTeam", "AwayTeam":
        rows[team] = rows[team].str.strip()
    rows = rows.dropna(subset=MATCH_COLUMNS).drop_duplicates(MATCH_COLUMNS[:3])
    return rows.groupby(["division", "season"])["entropy"].mean().dropna().to_dict()


def compute_with_pitchwire():
    return {
        (row["division"], row["season"][2:4] + row["season"][-2:]): row["entropy"]
        for row in odds(ODDS_DIRECTORY).seasons
        if row["entropy"] is not None
    }


def run():
    paths = sorted(ODDS_DIRECTORY.glob("*/*.csv"))
    ours = compute_with_pitchwire()
    theirs = compute_with_pandas(paths)
    difference = max(abs(ours[key] - theirs[key]) for key in ours.keys() | theirs.keys())
    times = (
        measure_seconds(compute_with_pitchwire, 5),
        measure_seconds(partial(compute_with_pandas, paths), 5),
    )
    yield make_comparison(
        "files", *times, "s", files=len(paths), largest_difference=float(difference)
    )

    prices = QuoteMatrix.from_listings(
        as_pool(ODDS_DIRECTORY, rounds=False).listings, "early"
    ).prices
    triples = prices.tolist()
    ours = measure_seconds(lambda: remove_margin_shin(prices), 5)
    theirs = measure_seconds(
        lambda: [peer.calculate_implied_probabilities(triple) for triple in triples], 2
    )
    # The package's default of 1,000 iterations does not converge for a margin under 1%, so the
    # accuracy comparison raises it.
    converged = [
        peer.calculate_implied_probabilities(triple, max_iterations=10**6) for triple in triples
    ]
    differences = np.abs(remove_margin_shin(prices) - converged).max(axis=1)[
        (1 / prices).sum(axis=1) > 1
    ]
    yield make_comparison(
        "shin", ours, theirs, "s", quotes=len(triples), largest_difference=float(differences.max())
    )
