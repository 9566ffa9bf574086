import json
from urllib.parse import quote

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.samples import make_fixture
from pitchwire import redaction, wire
from pitchwire.errors import PitchwireError
from pitchwire.redaction import redact_secrets, register_secret, register_url_secrets

SECRET = "MARKED-0123456789abcdef"


@pytest.fixture(autouse=True)
def empty_registry(monkeypatch):
    monkeypatch.setattr(redaction, "_registry", redaction._SecretRegistry())


@given(st.text(min_size=1, max_size=10))
def test_redact_secrets_masks_escaped_forms(prefix):
    secret = f"<{prefix}>{SECRET}"
    register_secret(f"{secret}\r")
    for form in (secret, repr(secret), repr(secret.encode()), quote(secret, safe="")):
        assert "MARKED" not in redact_secrets(f"failed: {form}")


def test_redact_secrets_masks_short_secret_only_as_whole_word():
    register_secret("pass")
    assert redact_secrets("pass rejected; passes counted") == "*** rejected; passes counted"


def test_register_url_secrets_masks_parts_of_unescaped_password():
    register_url_secrets("http://feed:first/second@host:8090")
    assert (
        redact_secrets("Invalid port: 'first' at host:8090") == "Invalid port: '***' at host:8090"
    )


def test_pitchwire_error_masks_url_credentials():
    error = PitchwireError(f"ws://feed:{SECRET}@host/ws: refused")
    assert str(error) == "ws://***@host/ws: refused"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    "line",
    [
        f"PITCHWIRE_WRITE_TOKEN={SECRET}",
        "export DB_PASS='MARKED'",
        "password: MARKED",
        f'  "client_secret": "{SECRET}",',
        SECRET,
        "slack://MARKED/B1/C2",
        f'{{"kind":"action","competition":"c","api_key":"{SECRET}"}}',
    ],
)
def test_rejection_masks_unregistered_secret(line, encoding):
    _, (rejection,) = wire.decode_message(line.encode(encoding))
    assert "MARKED" not in (rejection.excerpt + rejection.reason).replace("\0", "")


def test_rejection_masks_secret_that_spans_excerpt_limit():
    register_secret(SECRET)
    line = '{"kind":"action","note":"'.ljust(490, "x") + SECRET + '"}'
    assert wire.Rejection.from_input(line.encode(), "invalid").excerpt.endswith('x***"}')


def test_rejection_keeps_text_of_record():
    line = wire.encode_record(
        make_fixture(competition="a-name-of-more-than-16-characters", home="A=B: C")
    )
    assert wire.Rejection.from_input(line, "invalid").excerpt == line.decode()


def test_rejection_stored_unredacted_is_masked_when_decoded():
    stored = json.dumps({"reason": "malformed", "excerpt": f"WRITE_TOKEN={SECRET}"})
    assert msgspec.json.decode(stored, type=wire.Rejection).excerpt == "WRITE_TOKEN=***"
