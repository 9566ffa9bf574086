// Throttles rendering, so that the page stays responsive at any update rate.

const MIN_INTERVAL_MS = 100;
/** The minimum idle time after a render, as a multiple of that render's duration. */
const IDLE_RATIO = 4;

let renderCallback = null;
let isScheduled = false;
let frameId = 0;
let timerId = 0;
let nextRenderAt = 0;

export function setRenderCallback(callback) {
  renderCallback = callback;
}

/** Renders on the next animation frame, for user input. A hidden tab gets no frames. */
export function requestRender() {
  clearTimeout(timerId);
  cancelAnimationFrame(frameId);
  frameId = requestAnimationFrame(runRender);
  isScheduled = true;
}

/** Renders once the idle time has passed, for data from the gateway. */
export function requestThrottledRender() {
  if (!isScheduled) timerId = setTimeout(requestRender, nextRenderAt - performance.now());
  isScheduled = true;
}

function runRender() {
  isScheduled = false;
  const start = performance.now();
  renderCallback();
  const end = performance.now();
  nextRenderAt = end + Math.max(MIN_INTERVAL_MS, (end - start) * IDLE_RATIO);
}
