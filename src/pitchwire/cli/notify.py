"""`pitchwire notify`."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from pitchwire.alerts import notifier
from pitchwire.cli.connections import DEFAULT_GATEWAY_URL
from pitchwire.cli.lifecycle import run_until_signal


def run_notify(
    urls: Annotated[
        tuple[str, ...], Parameter(env_var="PITCHWIRE_NOTIFY_URLS", show_default=False)
    ] = (),
    /,
    *,
    team: Annotated[tuple[str, ...], Parameter(negative="", show_default=False)] = (),
    competition: str | None = None,
    gateway: str = DEFAULT_GATEWAY_URL,
    read_token: str | None = None,
    state_dir: Path | None = None,
) -> None:
    """Send goals, corrections and alerts to a chat or a webhook.

    Parameters
    ----------
    urls
        Addresses in apprise's form, such as slack://… or jsons://HOST/PATH. They are secrets, so
        they are best given as PITCHWIRE_NOTIFY_URLS, with spaces between.
    team
        Tell only of this team's matches. Repeatable.
    competition
        Tell only of this competition's matches.
    gateway
        The gateway to follow.
    read_token
        The gateway's read token, best given as PITCHWIRE_READ_TOKEN.
    state_dir
        The directory for the delivery state. Default: the user's state directory.
    """

    async def main(stop: asyncio.Event) -> None:
        notify_task = asyncio.create_task(
            notifier.notify(
                urls,
                team,
                competition=competition,
                gateway=gateway,
                token=read_token,
                state_dir=state_dir,
            )
        )
        stop_task = asyncio.create_task(stop.wait())
        stop_task.add_done_callback(lambda _: notify_task.cancel())
        with suppress(asyncio.CancelledError):
            await notify_task

    run_until_signal(main)
