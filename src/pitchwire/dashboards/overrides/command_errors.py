"""The errors of an operator's command. `gateway.desk_routes` maps them to HTTP statuses."""


class CommandError(Exception):
    """A command was rejected and changed nothing.

    It is not a PitchwireError, which callers here treat as an outage of the store or the broker.
    """


class InvalidCommandError(CommandError):
    """A parameter of the command is missing or invalid."""


class MatchNotFoundError(CommandError):
    """The store has no such match."""


class CommandConflictError(CommandError):
    """The command does not apply to the match's current state."""


class IdempotencyKeyReusedError(CommandError):
    """The idempotency key was already used for a different request."""


class RecordRejectedError(CommandError):
    """The engine rejected a record that the command produced."""
