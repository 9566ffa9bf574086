"""Maps the round ids of a Wyscout match list to stage names."""

from collections import defaultdict

from pitchwire.producers.readers.wyscout.match_lists import CUPS, WyscoutV2Match
from pitchwire.producers.stage_inference.round_names import UnnamedRound, infer_round_name

_Round = list[WyscoutV2Match]


def infer_stage_names(matches: list[WyscoutV2Match], cup: bool) -> dict[int, str]:
    """Return the stage names of `matches` by round id.

    A list may hold only part of a round, so a round's size alone does not determine its name.
    """
    rounds: dict[int, _Round] = defaultdict(list)
    for match in sorted(matches, key=lambda match: match.dateutc):
        rounds[match.round_id].append(match)
    rounds.pop(0, None)
    ties = [
        round_id
        for round_id, round_matches in rounds.items()
        if not any(map(_is_table_match, round_matches))
    ]
    if not cup:
        return dict.fromkeys(ties if len(ties) < len(rounds) else (), "Play-offs")
    grouped = [match for match in matches if match.group_name]
    names = {match.round_id: "Group stage" for match in grouped}
    group_teams = _collect_team_ids(grouped)
    group_count = len({match.group_name for match in grouped})
    knockout_rounds = [
        UnnamedRound(
            _collect_team_ids(rounds[round_id]), [match.winner for match in rounds[round_id]]
        )
        for round_id in ties
    ]
    for round_id, (teams, _) in zip(ties, knockout_rounds, strict=True):
        if name := infer_round_name(teams, knockout_rounds, group_teams, group_count):
            names[round_id] = name
        elif grouped or matches[0].competition_id in CUPS:
            names[round_id] = "Knock-out stage"
    return names


def _is_table_match(match: WyscoutV2Match) -> bool:
    return bool(match.gameweek or match.group_name)


def _collect_team_ids(matches: _Round) -> set[int]:
    return {team for match in matches for team in match.sides}
