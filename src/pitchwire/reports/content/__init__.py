"""The metrics and sentences of the coaching reports, computed from built matches."""
