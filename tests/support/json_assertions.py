"""Assertions on decoded JSON values."""

import pytest


def assert_contains(actual, expected, *, approximate=False):
    """Assert that two JSON values are equal, except that `actual` may have additional keys.

    Numbers must be exactly equal, or within the tolerance of `pytest.approx` if `approximate`.
    """
    if isinstance(expected, dict):
        for key, expected_value in expected.items():
            assert_contains(actual[key], expected_value, approximate=approximate)
    elif isinstance(expected, list):
        for actual_item, expected_item in zip(actual, expected, strict=True):
            assert_contains(actual_item, expected_item, approximate=approximate)
    else:
        is_equal = actual == (pytest.approx(expected) if approximate else expected)
        assert is_equal, f"expected {expected!r}, got {actual!r}"
