"""Quix Streams: a count per match in its state store, emitted every `EMIT_INTERVAL` events."""

import sys

from quixstreams import Application

servers, source, sink, state_directory, interval_argument = sys.argv[1:]
EMIT_INTERVAL = int(interval_argument)


def count_event(event, state):
    match = event.get("match", "")
    total = state.get(match, 0) + 1
    state.set(match, total)
    return None if total % EMIT_INTERVAL else {"match": match, "count": total}


app = Application(
    broker_address=servers,
    consumer_group=sink,
    auto_offset_reset="earliest",
    state_dir=state_directory,
    loglevel="WARNING",
)
counts = app.dataframe(app.topic(source)).apply(count_event, stateful=True)
counts.filter(bool).to_topic(app.topic(sink))
app.run()
