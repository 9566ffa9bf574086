"""The flags that say where a gateway listens, and who may use it."""

import os
import secrets
import socket
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from cyclopts import Parameter
from platformdirs import user_state_path

from pitchwire.dashboards.gateway.access import AccessPolicy
from pitchwire.dashboards.gateway.server import bind_socket


@Parameter(name="*", group="Gateway")
@dataclass(frozen=True)
class ListenFlags:
    """A gateway's address, tokens and state directory."""

    host: str = "127.0.0.1"
    """Any address but a loopback one needs both tokens."""
    port: int = 8090
    """0 takes a free one."""
    read_token: str | None = field(default=None, repr=False)
    """Lets a client read. Best given as PITCHWIRE_READ_TOKEN."""
    write_token: str | None = field(default=None, repr=False)
    """Lets a client also send records and control graphics. Best given as PITCHWIRE_WRITE_TOKEN."""
    token_dir: Path | None = None
    """Take the tokens from the files `read` and `write` here, making any that is missing."""
    state_dir: Path | None = None
    """The directory for records and graphics settings. Default: the user's state directory."""

    def open(self) -> tuple[AccessPolicy, socket.socket]:
        """Return the access policy and the bound socket.

        Raises `PitchwireError` if either fails.
        """
        access = AccessPolicy(
            self.read_token or self._load_or_create_token("read"),
            self.write_token or self._load_or_create_token("write"),
        )
        access.validate_for_host(self.host)
        return access, bind_socket(self.host, self.port)

    def resolve_state_path(self, name: str) -> Path:
        """Return the path of `name` in the state directory, which is created if it is missing."""
        state_directory = self.state_dir or user_state_path("pitchwire", appauthor=False)
        state_directory.mkdir(parents=True, exist_ok=True)
        return state_directory / name

    def _load_or_create_token(self, name: str) -> str | None:
        if self.token_dir is None:
            return None
        self.token_dir.mkdir(parents=True, exist_ok=True)
        path = self.token_dir / name
        with suppress(FileExistsError), open(path, "x", opener=_open_owner_only) as token_file:
            print(secrets.token_urlsafe(24), file=token_file)
        return path.read_text("utf-8").strip()


def _open_owner_only(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
