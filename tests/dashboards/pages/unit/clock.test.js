import assert from "node:assert/strict";
import { test } from "node:test";

import { RunningClock } from "../../../../src/pitchwire/dashboards/pages/overlays/clock.js";

const ROW = {
  competition: "c",
  match: "m",
  status: "live",
  period: 1,
  seconds: 600,
  rate: 1,
  clock_source: "feed",
};

/** Returns a clock set to ROW with `overrides`, and a function that advances the mock time. */
function startClock(context, overrides = {}) {
  let nowMs = 0;
  context.mock.method(performance, "now", () => nowMs);
  const clock = new RunningClock();
  clock.set({ ...ROW, ...overrides });
  return { clock, advanceSeconds: (seconds) => (nowMs += seconds * 1000) };
}

test("RunningClock extrapolates at the row's rate", (context) => {
  const { clock, advanceSeconds } = startClock(context, { rate: 4 });
  advanceSeconds(5);
  assert.equal(clock.format(), "10:20");
});

test("RunningClock holds until a sample within the jitter catches up", (context) => {
  const { clock, advanceSeconds } = startClock(context);
  advanceSeconds(10);
  clock.set({ ...ROW, seconds: 607 });
  advanceSeconds(2);
  assert.equal(clock.format(), "10:10");
  advanceSeconds(2);
  assert.equal(clock.format(), "10:11");
});

for (const [name, initial, update, expected] of [
  ["a correction beyond the jitter", {}, { seconds: 605 }, "10:05"],
  ["a one-second manual nudge", { clock_source: "hand" }, { seconds: 609 }, "10:09"],
  ["another match", {}, { match: "other", seconds: 609 }, "10:09"],
  ["a new period", {}, { period: 2, seconds: 609 }, "55:09"],
]) {
  test(`RunningClock rewinds for ${name}`, (context) => {
    const { clock, advanceSeconds } = startClock(context, initial);
    advanceSeconds(10);
    clock.set({ ...ROW, ...initial, ...update });
    assert.equal(clock.format(), expected);
  });
}

test("RunningClock stops at the extrapolation limit after a disconnection", (context) => {
  const { clock, advanceSeconds } = startClock(context);
  advanceSeconds(400);
  clock.markDisconnected();
  advanceSeconds(1000);
  assert.equal(clock.getSeconds(), 600 + 400 + 300);
});

test("RunningClock does not rewind when a replay resumes after a disconnection", (context) => {
  const { clock, advanceSeconds } = startClock(context);
  clock.markDisconnected();
  advanceSeconds(30);
  clock.set(ROW);
  assert.equal(clock.format(), "10:30");
});

test("RunningClock.pause keeps the displayed time", (context) => {
  const { clock, advanceSeconds } = startClock(context);
  advanceSeconds(5);
  clock.pause();
  advanceSeconds(60);
  assert.equal(clock.format(), "10:05");
});

test("RunningClock formats an estimate as an approximate minute", (context) => {
  assert.equal(startClock(context, { clock_source: "estimate" }).clock.format(), "~11′");
});

test("RunningClock shows the row's label outside open play", (context) => {
  assert.equal(startClock(context, { status: "break", clock: "HT" }).clock.format(), "HT");
});
