// The score bug's clock. It is extrapolated between frames and through a short disconnection.

import { MAX_EXTRAPOLATION_SECONDS, extrapolateClock } from "../shared/clock-extrapolation.js";
import { SHOOTOUT, formatClock, formatMinute } from "../shared/football.js";

/** Expected error by clock source. A smaller lag holds the clock instead of rewinding it. */
const JITTER_SECONDS = { feed: 4, estimate: 60, hand: 0.5 };

export class RunningClock {
  constructor() {
    this.row = null;
    this.receivedAt = 0;
    this.minSeconds = 0;
    this.disconnectedAt = null;
  }

  set(row, isPending) {
    this.minSeconds = this.row && this.shouldHold(row, isPending) ? this.getSeconds() : 0;
    this.row = row;
    this.receivedAt = performance.now();
    this.disconnectedAt = null;
  }

  /** Whether `row` trails the displayed time through lag, as opposed to a correction. */
  shouldHold(row, isPending) {
    const { row: previous, minSeconds } = this;
    const isSamePeriod = ["competition", "match", "period"].every(
      (name) => previous[name] === row[name],
    );
    if (!isSamePeriod || row.status !== "live" || previous.clock_source !== row.clock_source)
      return false;
    const displayedSeconds = this.getSeconds();
    const isCatchingUp = minSeconds === displayedSeconds && row.seconds >= previous.seconds;
    if (row.clock_source === "hand") {
      return (
        isPending ||
        (row.rate > 0 && (isCatchingUp || displayedSeconds - row.seconds < JITTER_SECONDS.hand))
      );
    }
    // A replay does not advance while its gateway is down, but this clock was extrapolated.
    const maxLead = MAX_EXTRAPOLATION_SECONDS[row.clock_source];
    const wasExtrapolatedOffline =
      this.disconnectedAt !== null && displayedSeconds - row.seconds <= maxLead;
    const jitter = JITTER_SECONDS[row.clock_source] * Math.max(previous.rate, 1);
    return (
      isPending || isCatchingUp || wasExtrapolatedOffline || displayedSeconds - row.seconds < jitter
    );
  }

  /** Records when the gateway became unreachable, or began to send frames without rows. */
  markDisconnected() {
    if (this.disconnectedAt === null) this.disconnectedAt = performance.now();
  }

  pause() {
    if (this.row) this.set({ ...this.row, seconds: this.getSeconds(), rate: 0 });
  }

  format() {
    const { status, period, clock, clock_source: source } = this.row;
    if (status !== "live" || !period || period >= SHOOTOUT) return clock;
    const seconds = this.getSeconds();
    return source === "estimate"
      ? `~${formatMinute(period, seconds)}′`
      : formatClock(period, seconds);
  }

  getSeconds() {
    const { period, seconds, rate, clock_source: source } = this.row;
    const elapsed = (performance.now() - this.receivedAt) / 1000;
    // A connected gateway sends a frame when the clock stops, so all connected time is confirmed.
    const confirmed =
      this.disconnectedAt === null ? elapsed : (this.disconnectedAt - this.receivedAt) / 1000;
    const clock = extrapolateClock({ period, seconds, rate, source }, elapsed, confirmed);
    return Math.max(clock.seconds, this.minSeconds);
  }
}
