"""Plain Faust: a count per match in a Table, emitted every `EMIT_INTERVAL` events."""

import sys

import faust
import uvloop

servers, source, sink, state_directory, interval_argument = sys.argv[1:]
EMIT_INTERVAL = int(interval_argument)


class Event(faust.Record):
    match: str = ""


async def main():
    app = faust.App(
        sink,
        broker=f"kafka://{servers}",
        datadir=state_directory,
        web_enabled=False,
        topic_allow_declare=False,
        topic_disable_leader=True,
        topic_partitions=12,
        producer_linger=0.02,
        broker_max_poll_records=1000,
    )
    output = app.topic(sink)
    counts = app.Table("counts", default=int, changelog_topic=app.topic(f"{sink}-changelog"))

    @app.agent(app.topic(source, value_type=Event))
    async def count_events(events):
        async for event in events:
            counts[event.match] += 1
            if not (total := counts[event.match]) % EMIT_INTERVAL:
                await output.send(key=event.match, value={"count": total})

    app.finalize()
    await app.start()
    await app.wait_until_stopped()


uvloop.run(main())
