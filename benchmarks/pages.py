"""Page performance over ten minutes of ten concurrent real matches, at 60 times speed."""

import os
import shutil
import time
from datetime import datetime
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from msgspec.structs import asdict, replace
from playwright.sync_api import sync_playwright

from harness.measure import SEASON_PATHS, make_comparison
from harness.size import select_size
from harness.stack import GatewayProcess
from pitchwire.dashboards.graphics.registry import GRAPHICS
from pitchwire.producers.pool import Pool
from pitchwire.wire import encode_lines

DURATION_SECONDS = select_size(full=600, tiny=0)
ROUNDS = select_size(full=9, tiny=2)
SAMPLE_INTERVAL_SECONDS = select_size(full=5, tiny=0)
MIN_SAMPLE_COUNT = 3
READY_SELECTORS = {"matchday": ".tile .chances", "match": ".hero", "overlay": ".graphic.in"}
# Input latency: the time until the main thread is free and the next frame is rendered.
NEXT_FRAME = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
FIRST_PAINT = "performance.getEntriesByName('first-contentful-paint')[0]?.startTime"


def write_concurrent_season(path):
    """Write the season's first rounds to `path`, with one kick-off time for each round."""
    pool = Pool(SEASON_PATHS)
    kickoffs = {}
    with path.open("wb") as file:
        file.write(encode_lines(pool.season_records))
        for listing in (item for item in pool.listings if item.fixture.round <= ROUNDS):
            fixture = listing.fixture
            shift = kickoffs.setdefault(fixture.round, fixture.kickoff) - fixture.kickoff
            file.write(
                encode_lines([shift_timestamps(record, shift) for record in listing.records()])
            )
    return path


def shift_timestamps(record, shift):
    times = {
        name: value + shift for name, value in asdict(record).items() if isinstance(value, datetime)
    }
    return replace(record, **times)


class MonitoredPage:
    def __init__(self, browser, url, ready_selector):
        self.page = browser.new_page()
        self.heap_sizes = []
        self.latencies = []
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.set_viewport_size({"width": 1440, "height": 900})
        self.page.goto(url, wait_until="commit")
        self.page.wait_for_selector(ready_selector)
        self.ready_ms = self.page.evaluate("performance.now()")
        self.first_paint_ms = self.page.wait_for_function(f"() => {FIRST_PAINT}").json_value()
        self._cdp_session = self.page.context.new_cdp_session(self.page)

    def sample(self):
        for _ in range(3):
            start = time.perf_counter()
            self.page.evaluate(NEXT_FRAME)
            self.latencies.append((time.perf_counter() - start) * 1000)
        self._cdp_session.send("HeapProfiler.collectGarbage")
        self.heap_sizes.append(self._cdp_session.send("Runtime.getHeapUsage")["usedSize"] / 2**20)

    def iter_comparisons(self, name):
        # Views grow through a match, so the spans compared are each about two rounds long.
        third = len(self.heap_sizes) // 3
        latencies = sorted(self.latencies)
        middle = median(self.heap_sizes[third:-third])
        late = median(self.heap_sizes[-third:])
        p95_latency = latencies[len(latencies) * 95 // 100]
        yield make_comparison(
            f"{name}-first-paint", self.first_paint_ms, 1000, "ms", filled=self.ready_ms
        )
        yield make_comparison(
            f"{name}-response",
            p95_latency,
            200,
            "ms",
            median=median(latencies),
            worst=latencies[-1],
        )
        early = median(self.heap_sizes[:third])
        yield make_comparison(
            f"{name}-heap", late, middle, "MiB", early=early, errors=len(self.errors)
        )


def put_live_match_on_air(gateway):
    """Put the first live match on air and return its URL fragment, or None if there is none."""
    for summary in gateway.fetch_views("match/*/*/summary").values():
        if summary["status"] in ("live", "break"):
            on_air = {"competition": summary["competition"], "match": summary["match"]}
            gateway.http.post("/api/graphics", json={"on_air": on_air, "shown": list(GRAPHICS)})
            return "#/match/{competition}/{match}".format(**on_air)
    return None


def run():
    """Yield the comparisons. `peer` is the target; for the heap, the run's middle third.

    The heap size in the middle third is compared with that in the last third.
    """
    chromium = os.environ.get("PITCHWIRE_CHROMIUM") or shutil.which("chromium")
    with TemporaryDirectory() as directory, sync_playwright() as playwright:
        season = write_concurrent_season(Path(directory) / "season.jsonl")
        with GatewayProcess(
            directory, "replay", season, "--speed", 60, "--from-round", 2
        ) as gateway:
            while gateway.get("/api/replay")["replay"]["skipping"]:
                time.sleep(0.5)
            while not (address := put_live_match_on_air(gateway)):
                time.sleep(0.5)
            browser = playwright.chromium.launch(executable_path=chromium)
            paths = {"matchday": "", "match": address, "overlay": "overlay"}
            pages = {
                name: MonitoredPage(browser, f"{gateway.url}/{path}", READY_SELECTORS[name])
                for name, path in paths.items()
            }
            deadline = time.monotonic() + DURATION_SECONDS
            while time.monotonic() < deadline or len(pages["match"].heap_sizes) < MIN_SAMPLE_COUNT:
                if address := put_live_match_on_air(gateway):
                    pages["match"].page.evaluate("(hash) => (location.hash = hash)", address)
                time.sleep(SAMPLE_INTERVAL_SECONDS)
                for page in pages.values():
                    page.sample()
            assert not gateway.get("/api/replay")["replay"]["finished"]
            for name, page in pages.items():
                yield from page.iter_comparisons(name)
