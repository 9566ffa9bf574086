"""Live feeds: each monitors a changing source, and sends the changes to a sink."""
