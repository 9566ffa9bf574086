"""Removes secrets from text. Errors, logs, HTTP error responses and rejections all use it."""

import re
from threading import Lock
from urllib.parse import quote, quote_plus, unquote

MASK = "***"
SECRET_NAME = re.compile(r"(?:token|secret|password|passwd|key)\Z", re.IGNORECASE)
"""Matches the name of an option or environment variable whose value is a secret."""

_MIN_SECRET_LENGTH = 4
"""Masking a shorter value would garble most messages."""
_MIN_SUBSTRING_LENGTH = 8
"""A shorter secret is masked only as a whole word."""
_URL_USERINFO = re.compile(r"(?<=://)[^\s/\"']+(?=@)")
_URL_PASSWORD = re.compile(r"(?:[\w+.-]+://)?[^:/@]*:(?!//)(.+)@", re.DOTALL)
_SECRET_VALUE = re.compile(
    r"""((?:token|secret|password|passwd|api[-_]?key)(?:=["']?|"\s*:\s*"))([^\s&"'`]+)""",
    re.IGNORECASE,
)
_ASSIGNED_VALUE = re.compile(r"(?:(?<==)|(?<=\w:)).+")
_LONG_WORD = re.compile(r"""[^\s"',]{16,}""")
"""16 characters is the minimum length of a gateway token."""


class _SecretRegistry:
    """The secrets known to this process, compiled into one pattern."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._values: set[str] = set()
        self._pattern: re.Pattern[str] | None = None

    def add_values(self, values: set[str]) -> None:
        with self._lock:
            self._values |= values
            # Longest first, so that a secret which contains another is masked entirely.
            alternatives = [
                re.escape(value)
                if len(value) >= _MIN_SUBSTRING_LENGTH
                else rf"(?<!\w){re.escape(value)}(?!\w)"
                for value in sorted(self._values, key=len, reverse=True)
                if len(value) >= _MIN_SECRET_LENGTH
            ]
            if alternatives:
                self._pattern = re.compile("|".join(alternatives))

    def mask_values(self, text: str) -> str:
        return self._pattern.sub(MASK, text) if self._pattern else text


_registry = _SecretRegistry()


def register_secret(secret: str | None) -> None:
    """Make `redact_secrets` mask `secret`, also in its escaped and URL-encoded forms."""
    if secret and (secret := secret.strip()):
        encoded = secret.encode(errors="backslashreplace")
        forms = {secret, repr(secret)[1:-1], repr(encoded)[2:-1]}
        forms |= {quote(encoded, safe=""), quote_plus(encoded), *secret.splitlines()}
        _registry.add_values(forms)


def register_url_secrets(url: str) -> None:
    """Register the password in `url`, and the values of its secret query parameters."""
    if match := _URL_PASSWORD.match(url):
        # With an unescaped delimiter in the password, URL parsers report a part of it as the port.
        for secret in {match[1], unquote(match[1]), *re.split(r"[/?#@]", match[1])}:
            register_secret(secret)
    for _, value in _SECRET_VALUE.findall(url):
        register_secret(value)
        register_secret(unquote(value))


def redact_secrets(text: str) -> str:
    """Return `text` with registered secrets, URL credentials and secret parameters masked.

    >>> redact_secrets("http://feed:hunter2@host:8090/api?token=abc&limit=5")
    'http://***@host:8090/api?token=***&limit=5'
    """
    text = _registry.mask_values(text)
    # The substring tests are for speed: one request can produce 100,000 rejections.
    if "@" in text:
        text = _URL_USERINFO.sub(MASK, text)
    if "=" in text or '"' in text:
        text = _SECRET_VALUE.sub(rf"\1{MASK}", text)
    return text


def redact_unrecognized_input(text: str) -> str:
    """Return `text` with every assigned value and every token-length word masked too.

    Use it for input of unknown format, which may hold secrets that this process does not know.

    >>> redact_unrecognized_input("DB_PASS=hunter2"), redact_unrecognized_input("not a record")
    ('DB_PASS=***', 'not a record')
    """
    return _LONG_WORD.sub(MASK, _ASSIGNED_VALUE.sub(MASK, redact_secrets(text)))
