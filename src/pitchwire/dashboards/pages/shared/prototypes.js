// Renders style prototypes on a pitch: the area and direction of each kind of action.

import { h } from "./hyperscript.js";
import { formatIdentifier } from "./football.js";
import { PITCH_LENGTH, renderArrow, toScreenPoint } from "./pitch.js";

const ARROW_LENGTH = 12;
const BADGE_RADIUS = 2.5;
const DEVIATION_LABELS = [
  [99, "Far from their usual"],
  [90, "Unlike their usual"],
  [70, "A little unusual"],
  [0, "Close to their usual"],
];

/** A prototype's `change` is "more" or "less". The two differ in shape as well as colour. */
export function renderPrototypeMarks(prototypes) {
  const centres = prototypes.map(({ x, y }) => toScreenPoint(x, y));
  const renderLayer = (points, renderContent) =>
    prototypes.map((prototype, i) =>
      h(
        `g.prototype.${prototype.change}`,
        { transform: `translate(${points[i]})` },
        renderContent(prototype),
      ),
    );
  const renderBadge = ({ label }) =>
    label && [h("circle", { r: BADGE_RADIUS }), h("text", { y: 1.05 }, label)];
  return [
    renderLayer(centres, renderArea),
    renderLayer(computeBadgePositions(centres), renderBadge),
  ];
}

/** Centres often coincide, so each badge moves towards the halfway line until none overlaps it. */
function computeBadgePositions(centres) {
  const positions = [];
  for (const [startX, y] of centres) {
    let x = startX;
    const isOverlapping = (other) => Math.hypot(other[0] - x, other[1] - y) < 2 * BADGE_RADIUS;
    while (positions.some(isOverlapping)) x += startX < PITCH_LENGTH / 2 ? 0.5 : -0.5;
    positions.push([x, y]);
  }
  return positions;
}

function renderArea({ name, rx, ry, tilt, direction }) {
  const angle = (-direction * Math.PI) / 180;
  return [
    h("title", name),
    h("ellipse", { rx: Math.max(rx, 3), ry: Math.max(ry, 3), transform: `rotate(${-tilt})` }),
    direction !== null &&
      renderArrow([0, 0], [ARROW_LENGTH * Math.cos(angle), ARROW_LENGTH * Math.sin(angle)], 2.8),
  ];
}

export function describeDeviation(percentile) {
  if (percentile === null) return "Not enough to judge by";
  return DEVIATION_LABELS.find(([threshold]) => percentile >= threshold)[1];
}

const getBaseName = ({ name }) => name.split(",")[0];

/** Omits the distance in metres, unless the name would then duplicate another in `prototypes`. */
export function formatPrototypeName(item, prototypes) {
  const duplicates = prototypes.filter((other) => getBaseName(other) === getBaseName(item));
  return formatIdentifier(duplicates.length > 1 ? item.name : getBaseName(item));
}

/** Labels for the fallback baseline that is used while a team has too few matches. */
export const BASELINE_SOURCE_LABELS = {
  last_season: "last season",
  earlier_season: "an earlier season",
  model_profile: "the model's matches",
  other_provider: "another provider",
  league: "league average",
  model: "model average",
};
