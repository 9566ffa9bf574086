"""A chat or a webhook, reached through apprise. Its address is a secret, so nothing shows it."""

import asyncio
import logging
from collections.abc import Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from hashlib import pbkdf2_hmac
from itertools import accumulate

from apprise import Apprise, AppriseAsset, NotifyFormat, OverflowMode

from pitchwire.errors import InvalidArgumentError

_MAX_MESSAGE_LENGTH = 1500
"""Characters, which leaves room for escapes within Discord's 2,000."""
_FULL_WIDTH_OFFSET = 0xFEE0
_ESCAPE_TABLE = {ord(mark): ord(mark) + _FULL_WIDTH_OFFSET for mark in "@<>*_~`[]|\\"}
_ESCAPE_TABLE |= dict.fromkeys([*range(32), *range(127, 160), 0x2028, 0x2029], ord(" "))


def escape_markup(line: str) -> str:
    """Return `line` with full-width forms of the characters that make markup or a mention.

    apprise escapes text for Slack and Telegram, but Discord and Mattermost read even plain text as
    Markdown, and Telegram finds @names in any.

    >>> escape_markup("<!here> @all") == "\\uff1c!here\\uff1e \\uff20all"
    True
    """
    return line.translate(_ESCAPE_TABLE)


@dataclass
class SendResult:
    """The outcome of one message, by the hashes of the address's targets.

    The sets are empty for a service that has no separate targets.
    """

    is_success: bool = False
    """No target that was attempted has failed."""
    delivered: set[str] = field(default_factory=set)
    failed: set[str] = field(default_factory=set)
    skipped: set[str] = field(default_factory=set)


class _TargetTracker:
    """Implements the two hooks through which apprise's plug-ins skip and confirm targets.

    apprise itself uses them only between the retries of a single call.
    """

    def __init__(self, url: str) -> None:
        self._salt = url.encode(errors="replace")
        self._hashes: dict[str, str] = {}
        self.start_message(set())

    def start_message(self, skipped_targets: Set[str]) -> None:
        self._skipped_targets = skipped_targets
        self._attempted: set[str] = set()
        self._result = SendResult()

    def is_delivered(self, key: object, per_message: bool = False) -> bool:
        if type(key) is object:  # apprise's sentinel, which starts each piece of a split message.
            self._result.failed |= self._attempted
            return False
        target = self._hash_target(key)
        is_skipped = target in self._skipped_targets
        (self._result.skipped if is_skipped else self._attempted).add(target)
        return is_skipped or (per_message and target in self._result.delivered)

    def mark_delivered(self, key: object, per_message: bool = False) -> None:
        if type(key) is not object:
            target = self._hash_target(key)
            self._attempted.discard(target)
            self._result.delivered.add(target)

    def finish_message(self, is_success: bool) -> SendResult:
        failed = set() if is_success else self._result.failed | self._attempted
        return SendResult(is_success, self._result.delivered - failed, failed, self._result.skipped)

    def _hash_target(self, key: object) -> str:
        """The hash is slow, because it is saved, and a target may be a phone number or a token."""
        if (text := repr(key)) not in self._hashes:
            digest = pbkdf2_hmac("sha256", text.encode(), self._salt, 100_000)
            self._hashes[text] = digest.hex()[:16]
        return self._hashes[text]


class Chat:
    """One notification URL, with its own thread so that it blocks no other."""

    def __init__(self, number: int, url: str) -> None:
        # apprise's log messages include URLs and responses, and urllib3's include paths.
        for library in ("apprise", "urllib3"):
            logging.getLogger(library).setLevel(logging.CRITICAL + 1)
            logging.getLogger(library).propagate = False
        asset = AppriseAsset(app_id="pitchwire", async_mode=False, interpret_emojis=False)
        if (service := Apprise.instantiate(url, asset=asset)) is None:
            raise InvalidArgumentError(
                f"address {number} is not a URL that apprise supports (expected slack://…, "
                "tgram://…, workflows://… or, for a webhook, jsons://HOST/PATH)"
            )
        self.name = f"address {number} ({service.service_name})"
        # Most services' default ignores the length limit, and a few truncate the text.
        if service.overflow_mode == type(service).overflow_mode:
            service.overflow_mode = OverflowMode.SPLIT
        self._service = service
        self._tracker = _TargetTracker(url)
        service.is_delivered = self._tracker.is_delivered  # type: ignore[method-assign]
        service.mark_delivered = self._tracker.mark_delivered  # type: ignore[method-assign]
        self._apprise = Apprise(service, asset)
        self._executor = ThreadPoolExecutor(1, "chat")

    def join_texts(self, texts: Sequence[str]) -> tuple[str, int]:
        """Return a message with as many of `texts` as fit the service's limit, and their count.

        The first text is always included. apprise splits it if it is too long by itself.
        """
        service = self._service
        limit = _MAX_MESSAGE_LENGTH
        if service.body_maxlen > 0:
            limit = min(limit, service.body_maxlen - service.body_reserved)
        lengths = (len(text.encode() if service.maxlen_in_bytes else text) + 1 for text in texts)
        count = max(sum(total <= limit + 1 for total in accumulate(lengths)), 1)
        message = "\n".join(texts[:count])
        # apprise would discard the lines beyond this limit.
        return message.replace("\n", " ") if service.body_max_line_count else message, count

    async def send(self, text: str, skipped_targets: Set[str]) -> SendResult:
        """Send `text` to each target of the address whose hash is not in `skipped_targets`."""
        return await asyncio.wrap_future(self._executor.submit(self._notify, text, skipped_targets))

    def _notify(self, text: str, skipped_targets: Set[str]) -> SendResult:
        self._tracker.start_message(skipped_targets)
        is_success = bool(self._apprise.notify(text, body_format=NotifyFormat.TEXT))
        return self._tracker.finish_message(is_success)
