"""Subscribes to a gateway, and sends notifications to each chat."""

import asyncio
import logging
import time
from collections.abc import Iterable
from functools import partial
from hashlib import pbkdf2_hmac
from os import PathLike
from pathlib import Path

import httpx
import msgspec
from platformdirs import user_state_path

from pitchwire.alerts import notices
from pitchwire.alerts.chats import Chat, escape_markup
from pitchwire.alerts.delivery_queue import MAX_NOTICE_AGE_SECONDS, Outbox
from pitchwire.alerts.load_filter import UnverifiedMatch
from pitchwire.alerts.notifier_state import STATE_VERSION, Notice, NotifiedMatch, NotifierState
from pitchwire.channels import join_channel
from pitchwire.client import Subscription, Update
from pitchwire.errors import ConfigurationError, InvalidArgumentError
from pitchwire.name_similarity import is_similar_name, to_slug
from pitchwire.processors.style.views import MatchStyle
from pitchwire.processors.summary.views import Summary

_RETENTION_SECONDS = 2 * 86400.0
"""The window after a match's end in which its corrections are still sent."""
_POLL_SECONDS = 0.1
_REPORT_RETRY_SECONDS = 5.0
_log = logging.getLogger(__name__)


async def notify(
    urls: str | Iterable[str],
    team: str | Iterable[str] = (),
    *,
    competition: str | None = None,
    gateway: str = "http://127.0.0.1:8090",
    token: str | None = None,
    state_dir: str | PathLike[str] | None = None,
) -> None:
    """Send notifications of `team`'s matches, or of all, to apprise's `urls` until cancelled.

    `gateway` and `token` give the source, `competition` filters it, and `state_dir` holds the
    delivery state. Raises InvalidArgumentError if `urls` is empty or invalid.
    """
    urls, teams = ([value] if isinstance(value, str) else list(value) for value in (urls, team))
    if not urls:
        raise InvalidArgumentError(
            "no notification address: pass one, or set PITCHWIRE_NOTIFY_URLS"
        )
    chats = [Chat(number, url) for number, url in enumerate(dict.fromkeys(urls), 1)]
    # Each configuration has its own state file. The hash is slow, as a URL may hold a password.
    identity = msgspec.json.encode([gateway.rstrip("/"), competition, sorted(teams), urls])
    digest = pbkdf2_hmac("sha256", identity, b"pitchwire", 100_000).hex()[:16]
    path = Path(state_dir or user_state_path("pitchwire")) / f"notify-{digest}.json"
    match_pattern = f"match/{join_channel(competition) if competition else '*'}/*"
    subscription = Subscription(
        gateway, f"{match_pattern}/summary", f"{match_pattern}/style", token=token
    )
    headers = {"authorization": f"Bearer {token}"} if token else {}
    async with httpx.AsyncClient(base_url=gateway, headers=headers, timeout=120) as http:
        await _Notifier(chats, teams, subscription, http, path).run()


class _Notifier:
    """Saves each notification before sending it, and dequeues it only after delivery."""

    def __init__(
        self,
        chats: list[Chat],
        teams: list[str],
        subscription: Subscription,
        http: httpx.AsyncClient,
        path: Path,
    ) -> None:
        self._chats = chats
        self._teams = teams
        self._path = path
        self._subscription = subscription
        self._http = http
        self._is_first_run = not path.exists()
        self._state = (
            NotifierState(STATE_VERSION, [[] for _ in chats])
            if self._is_first_run
            else NotifierState.load(path)
        )
        self._summaries: dict[str, Summary] = {}
        self._pending_updates: list[Update] = []
        if len(self._state.owed) != len(chats):
            raise ConfigurationError(
                f"{path}: the state has {len(self._state.owed)} queues for {len(chats)} "
                "addresses; delete the file to reset it"
            )
        self._unverified: dict[str, UnverifiedMatch] = {}
        self._pending_briefings: dict[str, Summary] = {}

    async def run(self) -> None:
        save = partial(self._state.save, self._path)
        queues = zip(self._chats, self._state.owed, strict=True)
        deliveries = [Outbox(chat, queue, save).run() for chat, queue in queues]
        jobs = self._receive_updates(), self._watch_connection(), self._run_briefings(), *deliveries
        tasks = [asyncio.create_task(job) for job in jobs]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    async def _receive_updates(self) -> None:
        async for update in self._subscription:
            self._pending_updates.append(update)
            if self._subscription.ready:
                self._process_updates()

    async def _watch_connection(self) -> None:
        while True:
            _log.info("waiting for the gateway")
            while not self._subscription.ready:
                await asyncio.sleep(_POLL_SECONDS)
            self._process_updates()
            _log.info("subscribed to %d matches", len(self._summaries))
            known_teams = {
                team
                for summary in self._summaries.values()
                for team in (summary.home, summary.away)
            }
            for name in self._teams:
                if not any(_is_team_match(name, team) for team in known_teams):
                    _log.warning("the gateway has no match yet for team %r", name)
            while self._subscription.ready:
                now = time.monotonic()
                if self._pending_updates or any(
                    match.is_due(now) for match in self._unverified.values()
                ):
                    self._process_updates()
                await asyncio.sleep(_POLL_SECONDS)

    def _process_updates(self) -> None:
        previous_state = msgspec.json.encode(self._state)
        updates = self._pending_updates
        self._pending_updates = []
        for update in sorted(updates, key=lambda pending: pending.channel.endswith("/style")):
            is_initial_snapshot = self._is_first_run and update.type == "snapshot"
            is_muted = is_initial_snapshot or time.time() - update.at > MAX_NOTICE_AGE_SECONDS
            for line in self._handle_update(update, is_muted):
                if not is_muted:
                    self._enqueue(line)
        for match, unverified in self._unverified.items():
            if unverified.is_due(time.monotonic()):
                for line in self._release_pending_update(match, unverified):
                    self._enqueue(line)
        for match, notified in list(self._state.matches.items()):
            if notified.ended and time.time() - notified.ended > _RETENTION_SECONDS:
                del self._state.matches[match]
        if self._is_first_run or msgspec.json.encode(self._state) != previous_state:
            self._state.save(self._path)
        self._is_first_run = False

    def _handle_update(self, update: Update, is_muted: bool) -> list[str]:
        match, _, view = update.channel.rpartition("/")
        notified = self._state.matches.get(match)
        if view == "style":
            if not (notified and update.data and match in self._summaries):
                return []
            style = msgspec.convert(update.data, MatchStyle)
            lines = notices.collect_style_alerts(notified, self._summaries[match], style)
            return [] if match in self._unverified else lines
        if update.data is None:  # A partial reload must not count as withdrawing goals.
            self._unverified.pop(match, None)
            for incident in notified.incidents.values() if notified else ():
                incident.epoch = ""
            return []
        summary = msgspec.convert(update.data, Summary, str_keys=True)
        if not self._is_selected(summary):
            return []
        self._summaries[match] = summary
        now = time.monotonic()
        if unverified := self._unverified.get(match):
            if unverified.advance(update, summary, now):
                return self._release_pending_update(match, self._unverified.pop(match))
            if not _is_in_play(summary):  # A past match has been loaded to its end.
                del self._unverified[match]
                if notified:
                    self._diff_summary(match, update, summary, is_muted=True)
        elif not notified and _is_in_play(summary):
            unverified = UnverifiedMatch(update, summary, update.at, now, is_pending=not is_muted)
            unverified.classify_incidents()
            self._unverified[match] = unverified
            if is_muted:
                self._diff_summary(match, update, summary, is_muted=True)
        elif notified:
            return self._diff_summary(match, update, summary, is_muted)
        return []

    def _release_pending_update(self, match: str, unverified: UnverifiedMatch) -> list[str]:
        """Return the lines for the pending update, without the incidents that a load has added."""
        unverified.is_pending = False
        loaded = NotifiedMatch()
        notices.collect_incident_lines(
            loaded, unverified.get_old_summary(), unverified.update.epoch
        )
        notified = self._state.matches.setdefault(match, NotifiedMatch())
        notified.incidents = loaded.incidents | notified.incidents
        return self._diff_summary(match, unverified.update, unverified.summary, is_muted=False)

    def _diff_summary(
        self, match: str, update: Update, summary: Summary, is_muted: bool
    ) -> list[str]:
        notified = self._state.matches.setdefault(match, NotifiedMatch())
        notified.ended = None if _is_in_play(summary) else notified.ended or update.at
        if notices.is_half_time(summary) and not notified.briefed:
            if is_muted:
                notified.briefed = True
            else:
                self._pending_briefings.setdefault(match, summary)
        return notices.collect_incident_lines(notified, summary, update.epoch)

    def _is_selected(self, summary: Summary) -> bool:
        match_teams = summary.home, summary.away
        return not self._teams or any(
            _is_team_match(name, team) for name in self._teams for team in match_teams
        )

    async def _run_briefings(self) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            for match, summary in list(self._pending_briefings.items()):
                notified = self._state.matches.get(match)
                if notified and not notified.ended:
                    try:
                        sentences = await self._fetch_report_sentences(summary)
                    except httpx.HTTPError as error:
                        _log.warning("cannot fetch the half-time report: %s", type(error).__name__)
                        await asyncio.sleep(_REPORT_RETRY_SECONDS)
                        continue
                    notified.briefed = True
                    self._enqueue(notices.format_half_time(summary), *sentences)
                    self._state.save(self._path)
                del self._pending_briefings[match]

    async def _fetch_report_sentences(self, summary: Summary) -> list[str]:
        parameters = {"competition": summary.competition, "match": summary.match, "period": "1"}
        response = await self._http.get(
            "/api/report/debrief", params=parameters | {"format": "json"}
        )
        if response.status_code == httpx.codes.NOT_FOUND:  # It has a score, and no events.
            return []
        return [
            f"• {sentence['text']}" for sentence in response.raise_for_status().json()["sentences"]
        ]

    def _enqueue(self, *lines: str) -> None:
        for queue in self._state.owed:
            queue.append(Notice(time.time(), "\n".join(map(escape_markup, lines))))


def _is_in_play(summary: Summary) -> bool:
    return summary.status in ("live", "break")


def _is_team_match(name: str, team: str) -> bool:
    return f"-{to_slug(name)}-" in f"-{to_slug(team)}-" or is_similar_name(name, team)
