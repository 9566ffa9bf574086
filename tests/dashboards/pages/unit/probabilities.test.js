import assert from "node:assert/strict";
import { test } from "node:test";

import {
  formatPrizeProbability,
  formatProbabilityList,
  roundPositionPercentages,
} from "../../../../src/pitchwire/dashboards/pages/dashboard/forecast/probabilities.js";

/** tests/test_percentages.py expects the same results from Python. */
const POSITIONS = [
  [0.456, 0.277, 0.267],
  [0.277, 0.366, 0.357],
  [0.267, 0.357, 0.376],
];
const teams = POSITIONS.map((positions) => ({
  group: null,
  positions,
  prizes: { Title: positions[0], Europe: positions[0] + positions[1] },
  certain: {},
}));
const formatColumn = (name) => teams.map((team) => formatPrizeProbability({ teams }, team, name));

test("formatPrizeProbability rounds together only a prize that one team wins", () => {
  assert.deepEqual(formatColumn("Title"), ["45%", "28%", "27%"]);
  assert.deepEqual(formatColumn("Europe"), ["73%", "64%", "62%"]);
});

test("roundPositionPercentages sums to 100, and starts with the title's percentage", () => {
  assert.deepEqual(
    teams.map((team) => roundPositionPercentages({ teams }, team)),
    [
      [45, 28, 27],
      [28, 36, 36],
      [27, 36, 37],
    ],
  );
});

test("formatProbabilityList never shows 0% or 100%", () => {
  assert.deepEqual(formatProbabilityList([1, 0]), [">99%", "<1%"]);
});
