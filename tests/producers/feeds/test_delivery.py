import pytest

from harness import samples
from pitchwire.errors import PitchwireError
from pitchwire.producers.feeds import delivery
from tests.support.providers import CollectingSink

FIXTURE = samples.make_fixture()
QUOTE = samples.make_odds()


def test_retrying_sink_retries_only_after_first_success(monkeypatch):
    monkeypatch.setattr(delivery, "BACKOFF", lambda state: 0)
    failures = iter([True, False, True, True, False])
    warnings = []

    class FlakySink(CollectingSink):
        def send(self, records):
            if next(failures):
                raise PitchwireError("down")
            super().send(records)

    sink = delivery.RetryingSink(flaky_sink := FlakySink(), warnings.append)
    with pytest.raises(PitchwireError):
        sink.send([QUOTE])
    sink.send([FIXTURE])
    sink.send([QUOTE])
    assert (flaky_sink.records, len(warnings)) == ([FIXTURE, QUOTE], 2)
