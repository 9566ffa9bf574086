"""The peer implementations that run as subprocesses."""
