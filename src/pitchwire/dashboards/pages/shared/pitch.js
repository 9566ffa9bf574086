// Renders a pitch in metres, and a phase on it. Home attacks to the right, and away to the left.

import { h } from "./hyperscript.js";
import { clampValue, isAttempt, isGoal, isOwnGoal, getLast } from "./football.js";

export const PITCH_LENGTH = 105;
const PITCH_WIDTH = 68;
const END_MARKINGS_PATH =
  "M0 13.84h16.5v40.32H0M0 24.84h5.5v18.32H0M16.5 26.69a9.15 9.15 0 0 1 0 14.62" +
  "M0 30.34h-1.6v7.32H0M10.9 34h.2M0 1a1 1 0 0 0 1-1M0 67a1 1 0 0 1 1 1";
const BACKGROUND = [
  h("rect.turf", { x: -3, y: -3, width: PITCH_LENGTH + 6, height: PITCH_WIDTH + 6, rx: 1.5 }),
  [0, 2, 4, 6, 8].map((band) =>
    h("rect.stripe", { x: band * 10.5, width: 10.5, height: PITCH_WIDTH }),
  ),
  h(
    "g.markings",
    h("path", { d: "M0 0h105v68H0zM52.5 0v68" }),
    h("circle", { cx: PITCH_LENGTH / 2, cy: PITCH_WIDTH / 2, r: 9.15 }),
    h("path", { d: END_MARKINGS_PATH }),
    h("path", {
      d: END_MARKINGS_PATH,
      transform: `rotate(180 ${PITCH_LENGTH / 2} ${PITCH_WIDTH / 2})`,
    }),
  ),
];

export function renderPitch(label, ...marks) {
  return h(
    "svg.pitch",
    { viewBox: "-3 -3 111 74", role: "img", "aria-label": label },
    BACKGROUND,
    marks,
  );
}

/** Records have y = 0 on the acting team's right; the screen has it at the top. */
export function toScreenPoint(x, y, side = "home") {
  if (x === null || y === null) return null;
  return side === "home" ? [x, PITCH_WIDTH - y] : [PITCH_LENGTH - x, y];
}

export function renderArrow([x1, y1], [x2, y2], size = 1.7) {
  const angle = (Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI;
  const length = Math.hypot(x2 - x1, y2 - y1);
  if (length < size) return null;
  return h(
    "g.arrow",
    { transform: `translate(${x1} ${y1}) rotate(${angle})` },
    h("line", { x2: length - size }),
    h("path", { d: `M${length} 0l${-size} ${-size / 2}v${size}z` }),
  );
}

/**
 * Renders numbered actions. `--step` runs from 0 to 1 along the phase, for CSS animation delays.
 */
export function renderPhaseMarks(path, side) {
  const steps = path
    .map((action) => ({
      action,
      from: toScreenPoint(action.x, action.y, side),
      to: isAttempt(action) ? null : toScreenPoint(action.end_x, action.end_y, side),
    }))
    .filter((step) => step.from);
  const renderLayer = (renderStep) =>
    steps.map((step, index) =>
      h("g.step", { style: `--step: ${(index + 1) / steps.length}` }, renderStep(step, index)),
    );
  return h(
    `g.phase.${side}`,
    renderLayer((step, index) => [renderCarry(steps[index - 1], step), renderMove(step, side)]),
    renderLayer(renderTouch),
    steps.length > 0 && renderCaption(getLast(steps)),
  );
}

function renderCarry(previous, { from }) {
  const start = previous && (previous.to || previous.from);
  return start && h("path.carry", { d: `M${start}L${from}` });
}

function renderMove({ action, from, to }, side) {
  // Few feeds give a shot's end point, so its line points at the centre of the goal.
  if (isAttempt(action))
    return h("path.shot", { d: `M${from}L${toScreenPoint(PITCH_LENGTH, PITCH_WIDTH / 2, side)}` });
  if (!to) return null;
  const isSuccessful = action.result === "success";
  const lengthScale = isSuccessful
    ? 1 - 1.6 / Math.max(Math.hypot(to[0] - from[0], to[1] - from[1]), 1.6)
    : 1;
  const tip = from.map((start, axis) => start + (to[axis] - start) * lengthScale);
  return h("g", { class: isSuccessful ? "" : "lost" }, renderArrow(from, tip));
}

function renderTouch({ action, from: [x, y] }, index) {
  return h(
    "g.touch",
    { class: isGoal(action) ? "goal" : "", transform: `translate(${x} ${y})` },
    h("circle", { r: isAttempt(action) ? 2.1 : 1.6 }),
    h("text", { y: 0.65 }, index + 1),
  );
}

function renderCaption({ action, from: [x, y] }) {
  const player = (action.player || "").replace(/^(.{34}).{2,}/u, "$1…");
  const name = isOwnGoal(action) ? `${player} (own goal)` : player;
  // Position the label away from the goal and the shot line, unless that is off the pitch.
  const isBelow = y < 8 || (y > PITCH_WIDTH / 2 && y < PITCH_WIDTH - 6);
  const margin = name.length * 0.9;
  const position = {
    x: clampValue(x, margin, PITCH_LENGTH - margin),
    y: isBelow ? y + 5.6 : y - 3.4,
  };
  return h("g.step", { style: "--step: 1" }, h("text.player", position, name));
}
