"""The sources of records: files, feeds, replays and the simulator."""
