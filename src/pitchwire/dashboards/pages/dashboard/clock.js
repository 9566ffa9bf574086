// Extrapolates an estimated or manual match clock between samples, and labels its source.

import { MAX_EXTRAPOLATION_SECONDS, extrapolateClock } from "../shared/clock-extrapolation.js";
import { getAgeSeconds, channelClient } from "./store.js";
import { getReplayState } from "./replay-bar.js";
import { renderTag } from "./widgets.js";

/**
 * Idle time in open play after which a feed is stale, by clock source. Scores come minutes apart.
 */
export const STALE_AFTER_SECONDS = {
  feed: 90,
  estimate: MAX_EXTRAPOLATION_SECONDS.estimate,
  hand: Infinity,
};
/** An older sample belongs to a past match, whose clock advances only in a replay. */
const MAX_LIVE_AGE_SECONDS = 6 * 3600;

export function getCurrentSeconds({ competition, match }, live) {
  if (!live.at || live.stopped || live.status !== "live") return live.seconds;
  const ageSeconds = getAgeSeconds(Date.parse(live.at) / 1000);
  const { elapsed, rate } =
    ageSeconds < MAX_LIVE_AGE_SECONDS
      ? { elapsed: ageSeconds, rate: 1 }
      : getReplayProgress(competition, match);
  const { period, seconds, clock: source } = live;
  return extrapolateClock({ period, seconds, rate, source }, elapsed).seconds;
}

/** Returns the real seconds that the replay has played since the last `live` view, and its rate. */
function getReplayProgress(competition, match) {
  const state = getReplayState();
  const message = channelClient.getMessages("match", competition, match, "live")?.[0];
  const isPlaying = state && !state.paused && !state.finished && state.speed !== "max";
  if (!message || !isPlaying) return { elapsed: 0, rate: 0 };
  return { elapsed: getAgeSeconds(Math.max(message.at, state.playing_since)), rate: state.speed };
}

export function renderClockTag({ status, clock }) {
  if (status !== "live" && status !== "break") return null;
  if (clock === "hand") return renderTag("Clock by hand", "warning", "Set by the operator");
  const explanation = "Worked out from the kick-off time, as the source gives no clock";
  return clock === "estimate" && renderTag("Clock estimated", "", explanation);
}

export const renderScoreTag = (summary) =>
  summary.by_hand &&
  renderTag("Score by hand", "warning", "The operator has changed the feed's score");
