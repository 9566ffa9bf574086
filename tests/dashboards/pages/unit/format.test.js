import assert from "node:assert/strict";
import { test } from "node:test";

import * as format from "../../../../src/pitchwire/dashboards/pages/dashboard/format.js";
import * as football from "../../../../src/pitchwire/dashboards/pages/shared/football.js";

const LIVE = { status: "live", clock: "feed", minute: "90+2", periods: { 1: 2700, 2: 2800 } };
const GOAL = { kind: "goal", side: "home", player: "Ann", minute: "83", withdrawn: true };
const TEAMS = { home: "Hill", away: "Vale" };

/** By function: [behaviour, arguments, expected result]. */
const CASES = new Map([
  [
    football.formatClock,
    [
      ["pads and truncates", [1, 65.9], "01:05"],
      ["adds the period's start", [4, 0], "105:00"],
    ],
  ],
  [
    football.formatMinute,
    [
      ["gives the minute in progress", [2, 0], "46"],
      ["has no added time in the last regular second", [2, 2699], "90"],
      ["separates added time", [2, 2700], "90+1"],
    ],
  ],
  [
    football.formatSigned,
    [
      ["marks a positive value", [3], "+3"],
      ["uses a minus sign", [-1.26, 1], "−1.3"],
      ["gives a rounded zero no sign", [-0.004, 2], "0.00"],
    ],
  ],
  [
    football.formatCount,
    [
      ["uses the singular for one", [1, "match", "matches"], "1 match"],
      ["uses the plural for zero", [0, "shot"], "0 shots"],
    ],
  ],
  [
    format.formatDecimal,
    [
      ["uses a minus sign", [-1.5], "−1.50"],
      ["gives a rounded zero no sign", [-0.001], "0.00"],
      ["gives a dash for null", [null], "–"],
    ],
  ],
  [
    format.roundPercentages,
    [["gives the shortfall to the largest remainder", [[0.333, 0.334, 0.333]], [33, 34, 33]]],
  ],
  [
    format.formatProbabilities,
    [
      ["never rounds to certainty", [[0.998, 0.001, 0.001]], [">99%", "<1%", "<1%"]],
      ["shows a settled result exactly", [[1, 0, 0]], ["100%", "0%", "0%"]],
    ],
  ],
  [
    format.formatDuration,
    [
      ["uses seconds below 100", [99.9], "99 s"],
      ["uses minutes from 100 seconds", [100], "1 min"],
      ["uses hours from 100 minutes", [6000], "1 h"],
    ],
  ],
  [format.formatDate, [["recognizes the placeholder date", ["1970-01-01T12:00:00Z"], "No date"]]],
  [
    format.formatMatchStatus,
    [
      ["gives a feed's added time", [LIVE], "90+2′"],
      ["omits an estimate's added time", [{ ...LIVE, clock: "estimate" }], "≈90+′"],
      ["labels half-time", [{ status: "break", periods: { 1: 2700 } }], "HT"],
      ["labels a shoot-out", [{ ...LIVE, shootout: [1, 0] }], "Penalties"],
      ["labels a result after extra time", [{ status: "finished", extra_time: true }], "AET"],
      ["labels a missing result", [{ status: "closed", score: [1, 0] }], "No result"],
    ],
  ],
  [
    format.formatCorrection,
    [
      ["describes a withdrawn goal", [GOAL, TEAMS], "Goal for Hill (Ann, 83′) withdrawn"],
      ["describes a corrected result", [{ score: [2, 1] }, TEAMS], "The result 2–1 corrected"],
    ],
  ],
]);

for (const [formatter, cases] of CASES) {
  for (const [behaviour, args, expected] of cases) {
    test(`${formatter.name} ${behaviour}`, () => assert.deepEqual(formatter(...args), expected));
  }
}
