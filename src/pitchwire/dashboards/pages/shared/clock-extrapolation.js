// Extrapolates the match clock between records. football/clock_extrapolation.py is the same
// function in Python and documents the limits. One table of cases tests both.

const MAX_PERIOD_SECONDS = 7200;
export const MAX_EXTRAPOLATION_SECONDS = { feed: 300, estimate: 400, hand: Infinity };
const ESTIMATED_PERIOD_SECONDS = { 1: 47 * 60, 2: 50 * 60 };

/**
 * Returns `{ period, seconds, rate, source }` as it is `elapsed` real seconds later, with rate 0 if
 * it has reached a limit. The source is known to have been alive for `confirmed` of those seconds.
 */
export function extrapolateClock({ period, seconds, rate, source }, elapsed, confirmed = 0) {
  const limit = Math.min(
    seconds + confirmed * rate + MAX_EXTRAPOLATION_SECONDS[source],
    MAX_PERIOD_SECONDS,
    (source === "estimate" && ESTIMATED_PERIOD_SECONDS[period]) || Infinity,
  );
  const extrapolated = seconds + Math.max(elapsed, 0) * rate;
  if (extrapolated < limit) return { period, seconds: extrapolated, rate, source };
  return { period, seconds: Math.max(limit, seconds), rate: 0, source };
}
