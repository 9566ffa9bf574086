"""Goals and cards, counted from the actions."""

from collections.abc import Iterable
from operator import attrgetter
from typing import Literal, NamedTuple

from pitchwire.football.lineups import Lineups, is_same_player
from pitchwire.records import SHOOTOUT, SHOTS, SIDES, Action, Side

_NOTABLE_RESULTS = frozenset({"owngoal", "yellow_card", "red_card"})

IncidentKind = Literal["goal", "yellow_card", "red_card"]


class Incident(NamedTuple):
    """A goal or a card."""

    kind: IncidentKind
    side: Side
    """The side that scored, so for an own goal not the player's; or the side shown the card."""
    action: Action
    bench: bool = False
    """The card was for someone off the pitch, so the side is no weaker for it."""


def is_incident(action: Action) -> bool:
    """Return whether `action` is a goal, a card or a kick in a shoot-out."""
    return bool(action.scorer or action.result in _NOTABLE_RESULTS or action.period == SHOOTOUT)


class Score:
    """A match's goals, shoot-out and incidents so far."""

    def __init__(self, lineups: Lineups) -> None:
        self._lineups = lineups
        self.goals = [0, 0]
        self.shootout: list[int] | None = None
        self.incidents: list[Incident] = []
        """Goals and cards in order; a shoot-out's kicks are not among them."""
        self.counted_actions: list[Action] = []
        """The actions of `incidents`, and the shoot-out's kicks."""

    @classmethod
    def from_actions(cls, actions: Iterable[Action], lineups: Lineups) -> "Score":
        """Return the score of `actions`, given in any order. `lineups` identifies bench cards."""
        score = cls(lineups)
        score.advance(sorted(actions, key=attrgetter("period", "seconds", "order", "id")))
        return score

    def advance(self, actions: Iterable[Action]) -> bool:
        """Count further `actions`, given in order. Return whether any was an incident."""
        notable = [
            action
            for action in actions
            if action.type in SHOTS or action.result in _NOTABLE_RESULTS
        ]
        counted = [*filter(self._count_action, notable)]
        self.counted_actions += counted
        return bool(counted)

    def classify_actions(self) -> dict[Action, IncidentKind]:
        """Return the kind of each goal, card and scored shoot-out kick, by action."""
        kicks: dict[Action, IncidentKind] = {
            action: "goal" for action in self.counted_actions if action.scorer
        }
        return kicks | {incident.action: incident.kind for incident in self.incidents}

    def compute_fair_play_points(self) -> tuple[int, int]:
        """Return each side's fair-play points: 1 for a yellow, 4 for a red, 3 for both."""
        points = [0, 0]
        for kind, side, card, _ in self.incidents:
            if kind != "goal":
                red_card_points = 2 if "yellow_card" in self._list_player_cards(card) else 4
                points[SIDES.index(side)] += red_card_points if kind == "red_card" else 1
        return points[0], points[1]

    def _list_player_cards(self, card: Action) -> list[str]:
        """Return the kinds of card shown so far to the player of `card`."""
        return [
            kind
            for kind, side, action, _ in self.incidents
            if kind != "goal"
            and side == card.side
            and is_same_player(card, action.player, action.player_id)
        ]

    def _count_action(self, action: Action) -> bool:
        scorer = action.scorer
        if action.period == SHOOTOUT:
            self.shootout = self.shootout or [0, 0]
            if scorer:
                self.shootout[SIDES.index(scorer)] += 1
        elif scorer:
            self.goals[SIDES.index(scorer)] += 1
            self.incidents.append(Incident("goal", scorer, action))
        elif action.result == "yellow_card" or action.result == "red_card":
            self._add_card(action)
        else:
            return False
        return True

    def _add_card(self, card: Action) -> None:
        earlier_cards = self._list_player_cards(card)
        if "red_card" in earlier_cards:
            return  # Some feeds give a second yellow and then its red.
        is_red = bool(earlier_cards) or card.result == "red_card"
        kind: Literal["yellow_card", "red_card"] = "red_card" if is_red else "yellow_card"
        self.incidents.append(Incident(kind, card.side, card, self._lineups.is_off_pitch(card)))
