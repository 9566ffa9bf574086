"""The tiers search says why its choice is not the mixture with the lowest score."""

from pitchwire.studies.tiers import tiers


def test_search_of_one_season_names_small_sample_rule(data):
    study = tiers(data / "football-data/1718/E0.csv")
    assert study.chosen.bic > min(row["bic"] for row in study.search if not row["collapsed"])
    reason = (
        "only mixtures with one shared, diagonal covariance are eligible, and only with 3 tiers; "
        "those collapsed, and 2 is the nearest that did not."
    )
    assert reason in study.search.title
    assert reason in study.report()


def test_search_by_criterion_names_only_rules_that_applied(data):
    study = tiers(data / "football-data/1718/E0.csv", criterion="aic")
    assert study.search.title.endswith(
        "The chosen mixture has the lowest AIC of those that are eligible. "
        "A collapsed mixture scores lower, but that is an artefact of its fit."
    )
