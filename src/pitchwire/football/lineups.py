"""Team sheets and substitutions: who is on the pitch."""

from pitchwire.football.clock import get_moment
from pitchwire.records import Action, Lineup, Side, SquadMember, Substitution


class Lineups:
    """Both sides' team sheets, as far as they are known, and their substitutions."""

    def __init__(self) -> None:
        self.sheets: dict[Side, Lineup] = {}
        self.substitutions: list[Substitution] = []
        """In the order of play."""

    def add_record(self, record: Lineup | Substitution) -> None:
        """Add `record`, a team sheet or a substitution."""
        if isinstance(record, Lineup):
            self.sheets[record.side] = record
        else:
            self.substitutions.append(record)
            self.substitutions.sort(
                key=lambda substitution: (*get_moment(substitution), substitution.id)
            )

    @staticmethod
    def can_affect_card(record: Lineup | Substitution, card: Action) -> bool:
        """Return whether adding `record` can change the result of `is_off_pitch` for `card`."""
        if isinstance(record, Lineup):
            return record.side == card.side
        went_off = is_same_player(card, record.off, record.off_id) and get_moment(
            record
        ) < get_moment(card)
        return went_off or is_same_player(card, record.on, record.on_id)

    def is_off_pitch(self, card: Action) -> bool:
        """Return whether the player shown `card` is known to be on the bench or substituted."""
        if card.bench:
            return True
        is_playing = None
        for substitution in self.substitutions:
            if substitution.side != card.side:
                continue
            # Within the second of a substitution, either player may be the one on the pitch.
            if is_same_player(card, substitution.off, substitution.off_id) and get_moment(
                substitution
            ) < get_moment(card):
                is_playing = False
            elif is_same_player(card, substitution.on, substitution.on_id):
                is_playing = get_moment(substitution) <= get_moment(card) or is_playing or False
        if is_playing is None and (sheet := self.sheets.get(card.side)):
            return _contains_player(sheet.bench, card) and not _contains_player(
                sheet.starters, card
            )
        return is_playing is False


def is_same_player(action: Action, name: str | None, player_id: str | None) -> bool:
    """Return whether `action` is by this player: by `player_id` if both have one, else `name`."""
    if action.player_id and player_id:
        return action.player_id == player_id
    return name is not None and action.player == name


def describe_substitution(substitution: Substitution) -> str:
    """Return `substitution` as a sentence."""
    return (
        f"{substitution.on} replaced {substitution.off}"
        if substitution.on
        else f"{substitution.off} went off"
    )


def _contains_player(members: tuple[SquadMember, ...], action: Action) -> bool:
    return any(is_same_player(action, member.player, member.player_id) for member in members)
