import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

from harness import services
from harness.measure import DATA_DIRECTORY, SEASON_PATHS
from tests.support.needs import require_service, skip_unavailable

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="run the fault tests at full length")


@pytest.fixture(scope="session")
def long(request):
    return request.config.getoption("--long")


@pytest.fixture(scope="session")
def data():
    """The directory of real data. Expected values are in its sibling, `reference`."""
    if not DATA_DIRECTORY.is_dir():
        skip_unavailable(f"the real data is not at {DATA_DIRECTORY}; set PITCHWIRE_SHARED")
    return DATA_DIRECTORY


@pytest.fixture(scope="session")
def season(data):
    """The paths of the Premier League 2017/18: match list, events and odds."""
    return SEASON_PATHS


@pytest.fixture(scope="session")
def drill_matches(request, long):
    """A function that returns a given number of matches for the fault-injection tests.

    The matches are simulated, so that a fresh clone can run the tests. With `--long` they are real.
    """
    from harness.samples import load_real_matches, load_simulated_matches

    return load_real_matches if long and request.getfixturevalue("data") else load_simulated_matches


@pytest.fixture(scope="session")
def cli():
    """A function that runs `pitchwire` in a subprocess and returns the `CompletedProcess`."""

    def run_cli(*arguments, **options):
        command = [sys.executable, "-m", "pitchwire", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    return run_cli


@pytest.fixture(scope="module")
def chromium():
    """A headless browser, driven by Playwright."""
    from playwright.sync_api import sync_playwright

    path = os.environ.get("PITCHWIRE_CHROMIUM") or shutil.which("chromium")
    if not path:
        skip_unavailable("chromium is not on the PATH; set PITCHWIRE_CHROMIUM")
    offline_flags = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-quic",
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=offline_flags)
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    """A real broker's address: PITCHWIRE_TEST_KAFKA, or one started here."""
    if servers := os.environ.get("PITCHWIRE_TEST_KAFKA"):
        yield servers
    else:
        with require_service(services.KafkaBroker, tmp_path_factory.mktemp("kafka")) as broker:
            yield broker.servers


@pytest.fixture(scope="session")
def redis(tmp_path_factory):
    """A real Redis's URL: PITCHWIRE_TEST_REDIS, or one started here."""
    if url := os.environ.get("PITCHWIRE_TEST_REDIS"):
        yield url
    else:
        with require_service(services.RedisServer, tmp_path_factory.mktemp("redis")) as server:
            yield server.url


@pytest.fixture
def stack(tmp_path, kafka, redis):
    from harness.stack import ServiceStack

    with ServiceStack(tmp_path, kafka, redis) as service_stack:
        yield service_stack
