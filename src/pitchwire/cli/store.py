"""`pitchwire store`: what a running gateway holds."""

import sys
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from pitchwire.atomic_write import write_atomically
from pitchwire.cli.connections import DEFAULT_GATEWAY_URL
from pitchwire.cli.output import OutputFlags, print_warning
from pitchwire.errors import InvalidArgumentError, InvalidInputError, NotFoundError
from pitchwire.producers.export_files import (
    check_export_target,
    read_export_lines,
    verify_export_file,
)
from pitchwire.producers.gateway_client import GatewayClient, describe_rejections
from pitchwire.state.export_format import ExportVerifier, InvalidExportError
from pitchwire.table import Table

app = App(name="store", help="List, export, verify, import or drop what a gateway holds.")

_UNVERIFIABLE = (
    "cannot be verified: like an export of version 0.2.0, it has lines that no checksum covers"
)


@Parameter(name="*", group="Connection")
@dataclass(frozen=True)
class GatewayFlags:
    """The flags that say how to reach a gateway."""

    gateway: str = DEFAULT_GATEWAY_URL
    """The address of a running `pitchwire serve`."""
    write_token: str | None = field(default=None, repr=False)
    """Its write token, best given as PITCHWIRE_WRITE_TOKEN."""

    def open(self) -> closing[GatewayClient]:
        """Return a client of the gateway, as a context manager."""
        return closing(GatewayClient(self.gateway, self.write_token))


_DEFAULT_GATEWAY_FLAGS = GatewayFlags()


@app.command(name="list")
def list_competitions(
    *, at: GatewayFlags = _DEFAULT_GATEWAY_FLAGS, output: OutputFlags = OutputFlags()
) -> None:
    """List the competitions, with the space that each takes."""
    with at.open() as gateway:
        rows = gateway.list_competitions()
    if not rows:
        print_warning("the store is empty")
    output.show(Table(rows))


@app.command
def export(
    competitions: tuple[str, ...] = (),
    /,
    *,
    to: Path | None = None,
    at: GatewayFlags = _DEFAULT_GATEWAY_FLAGS,
) -> None:
    """Print the records and the desk's settings: a backup, and the way to another store.

    Parameters
    ----------
    competitions
        Only these, and the ones that they follow.
    to
        Write this file instead, whole or not at all. A name that ends in .gz is compressed.
        It replaces only an earlier export, and never with an empty or incomplete one.
    """
    verifier = ExportVerifier()
    with at.open() as gateway:
        if to is None:
            sys.stdout.buffer.writelines(gateway.export(competitions, verifier))
        else:
            check_export_target(to)
            with write_atomically(to) as file:
                file.writelines(gateway.export(competitions, verifier))
                if (defect := _describe_defect(verifier)) and to.exists():
                    raise InvalidInputError(f"{defect}; {to} was not replaced")
    if defect := _describe_defect(verifier):
        raise InvalidInputError(defect)
    if not verifier.is_verified:
        print_warning(f"the export {_UNVERIFIABLE}")


def _describe_defect(verifier: ExportVerifier) -> str | None:
    if verifier.warnings:
        return f"the export may be incomplete: {verifier.warnings[0]}"
    return None if verifier.record_count else "the export holds no records"


@app.command(name="verify")
def verify_export(path: Path, /) -> None:
    """Check that an export is complete and unmodified. It needs no gateway."""
    verifier = verify_export_file(path)
    if not verifier.is_verified:
        raise InvalidInputError(f"{path} {_UNVERIFIABLE}")
    if defect := _describe_defect(verifier):
        raise InvalidInputError(f"{path}: {defect}")
    print(f"{path}: verified {verifier.record_count} records, {verifier.setting_count} settings")


@app.command(name="import")
def import_records(path: Path, /, *, at: GatewayFlags = _DEFAULT_GATEWAY_FLAGS) -> None:
    """Verify an export, and send it to a gateway exactly as it is. Doing so twice does no harm."""
    try:
        verifier = verify_export_file(path)
    except InvalidExportError as error:
        raise InvalidInputError(
            f"{error}. Nothing was imported; to import it unverified, delete its "
            "export_start and export_end lines"
        ) from None
    if not verifier.is_verified:
        print_warning(f"{path} {_UNVERIFIABLE}")
    if defect := _describe_defect(verifier):
        print_warning(f"{path}: {defect}")
    with at.open() as gateway:
        receipt = gateway.post(read_export_lines(path))
    for line in describe_rejections(receipt):
        print_warning(line)
    pending = f", {receipt.pending} waiting for a worker" if receipt.pending else ""
    print_warning(f"{receipt.applied} applied, {receipt.unchanged} unchanged{pending}")
    if receipt.rejected:
        sys.exit(1)


@app.command
def drop(
    competition: Annotated[str, Parameter(allow_config=False)],
    /,
    *,
    yes: Annotated[bool, Parameter(negative="", allow_config=False)] = False,
    at: GatewayFlags = _DEFAULT_GATEWAY_FLAGS,
) -> None:
    """Take a competition out for good. Export it first, if you may want it again.

    Parameters
    ----------
    yes
        Do not ask for its name again.
    """
    with at.open() as gateway:
        if not any(row["competition"] == competition for row in gateway.list_competitions()):
            raise NotFoundError(f"the store has no competition {competition!r}")
        if not (yes or _is_confirmed(competition)):
            raise InvalidArgumentError(
                "nothing was dropped: type the competition's name at the prompt, or pass --yes"
            )
        row = gateway.drop(competition)
    print_warning(f"dropped {competition}: {row['matches']} matches, {row['bytes'] / 1e6:.1f} MB")


def _is_confirmed(competition: str) -> bool:
    if sys.stdin.isatty():
        print_warning(f"this cannot be undone. To drop {competition}, type its name:")
    return sys.stdin.isatty() and sys.stdin.readline().strip() == competition
