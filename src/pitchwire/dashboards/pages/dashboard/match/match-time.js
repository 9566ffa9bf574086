// Converts between match times (period and seconds) and the timelines' axis of elapsed minutes.

import { PERIOD_START_MINUTES } from "../../shared/football.js";
import { updateQueryParams, getQueryParam } from "../router.js";

/** Parses the query parameter `name`, such as `2:600` (period 2, second 600). Null if invalid. */
export function parseMatchTimeParam(name) {
  const groups = /^([1-5]):(\d{1,4}(?:\.\d+)?)$/.exec(getQueryParam(name));
  return groups && { period: Number(groups[1]), seconds: Number(groups[2]) };
}

export function hasReachedTime({ period, seconds }, live) {
  return live?.period > period || (live?.period === period && live.seconds >= seconds);
}

export function seekToElapsed(periods, elapsed) {
  let period = 1;
  let seconds = elapsed * 60;
  while (periods[period + 1] && seconds > periods[period] + 0.5) seconds -= periods[period++];
  updateQueryParams({ at: `${period}:${Math.round(seconds)}`, phase: null });
}

export function toElapsedMinutes(periods, { period, seconds }) {
  const getRegulationSeconds = (number) =>
    (PERIOD_START_MINUTES[number + 1] - PERIOD_START_MINUTES[number]) * 60;
  let precedingSeconds = 0;
  for (let number = 1; number < period; number++)
    precedingSeconds += Math.max(
      periods[number] ?? 0,
      periods[number + 1] ? 0 : getRegulationSeconds(number),
    );
  return (precedingSeconds + seconds) / 60;
}

/** Whether a finished match has a goal without even an approximate time, and so no timelines. */
export function hasUntimedGoals({ status, incidents }) {
  const isGuess = (item, i) => item.seconds === 0 || item.elapsed === incidents[i - 1]?.elapsed;
  return (
    status === "finished" &&
    incidents.some((item, i) => item.kind === "goal" && !item.timed && isGuess(item, i))
  );
}

export const sumPlayedMinutes = (periods) =>
  Object.values(periods).reduce((sum, seconds) => sum + seconds, 0) / 60;

/** Returns an axis for the full match, so that charts keep their scale during play. */
export function buildMatchAxis({ periods }) {
  const tickTimes = [
    [1, 0],
    [1, 15],
    [1, 30],
    [2, 0, "HT"],
    [2, 15],
    [2, 30],
    [2, 45],
    ...(periods[3]
      ? [
          [4, 0, "105′"],
          [4, 15],
        ]
      : []),
  ];
  const ticks = tickTimes.map(([period, minutes, dividerLabel]) => [
    toElapsedMinutes(periods, { period, seconds: minutes * 60 }),
    dividerLabel ?? `${PERIOD_START_MINUTES[period] + minutes}′`,
    dividerLabel,
  ]);
  return { min: 0, max: Math.max(ticks.at(-1)[0] + 3, sumPlayedMinutes(periods)), ticks };
}
