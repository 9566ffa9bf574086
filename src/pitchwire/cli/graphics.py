"""`pitchwire graphics`."""

from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from cyclopts import Parameter

from pitchwire.cli.output import print_warning
from pitchwire.dashboards.graphics.templates import export_graphics
from pitchwire.errors import InvalidArgumentError


def run_graphics(
    output_directory: Path,
    /,
    *,
    gateway: str = "http://127.0.0.1:8090",
    read_token: Annotated[str, Parameter(show_default=False)] = "",
) -> None:
    """Export the overlays for CasparCG and OGraf.

    Parameters
    ----------
    output_directory
        The output directory, in which `casparcg` and `ograf` are created.
    gateway
        The gateway's address, as the playout machine sees it.
    read_token
        The gateway's read token. It is written into the files.
    """
    if not _is_web_address(gateway):
        raise InvalidArgumentError(
            f"--gateway must be a URL such as http://host:8090, not {gateway!r}"
        )
    print(*export_graphics(output_directory, gateway, read_token), sep="\n")
    if read_token:
        print_warning("the files contain the read token: treat them as secrets")
    else:
        print_warning(
            "exported graphics need the gateway's read token: pass --read-token, or a `token` field"
        )


def _is_web_address(text: str) -> bool:
    try:
        address = urlsplit(text)
    except ValueError:
        return False
    return address.scheme in ("http", "https") and bool(address.hostname)
