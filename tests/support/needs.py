"""Skipping of tests whose external dependencies are unavailable."""

import os

import pytest

from harness.services import ServiceUnavailableError


def skip_unavailable(reason):
    """Skip the test because a service or the data is missing. CI has both, so fail there."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def require_service(service_class, *arguments, **options):
    """Construct a service from `harness.services`, or skip if this machine cannot run it."""
    try:
        return service_class(*arguments, **options)
    except ServiceUnavailableError as error:
        return skip_unavailable(str(error))
