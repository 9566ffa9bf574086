"""Merges clubs, fixtures and seasons across sources. It does not depend on any reader."""
