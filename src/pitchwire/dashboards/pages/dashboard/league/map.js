// A 3D scatter plot of the rounds, rotated by dragging or with the arrow keys.

import { h } from "../../shared/hyperscript.js";
import { clampValue } from "../../shared/football.js";
import { useState } from "../../vendor/preact/hooks.js";
import { createElement } from "../../vendor/preact/preact.js";
import { formatDecimal } from "../format.js";
import { renderCard } from "../widgets.js";

const SCALE = 112;
const CAMERA_DISTANCE = 6;
const KEY_DIRECTIONS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const CORNERS = [0, 1, 2, 3, 4, 5, 6, 7];
const EDGES = CORNERS.flatMap((corner) =>
  [1, 2, 4].filter((bit) => !(corner & bit)).map((bit) => [corner, corner | bit]),
);

const INITIAL_CAMERA = { yaw: 0.55, pitch: 0.35 };

export function renderMapCard(view, kind, width) {
  const data = view && (view[kind] ? { rounds: view.rounds, ...view[kind] } : null);
  const description = `Rounds whose goals are spread alike lie close together${data ? ` (stress ${formatDecimal(data.stress, 3)})` : ""}. Drag it, or use the arrow keys.`;
  return renderCard(
    {
      title: "Map of the season",
      description,
      data,
      emptyText: "The map needs a few finished rounds.",
      width,
    },
    (props) => createElement(ScatterPlot, props),
  );
}

function createCameraHandlers(setCamera) {
  const rotateCamera = (yawDelta, pitchDelta) =>
    setCamera(({ yaw, pitch }) => ({
      yaw: yaw + yawDelta,
      pitch: clampValue(pitch + pitchDelta, -1.5, 1.5),
    }));
  return {
    onpointerdown: (event) => event.currentTarget.setPointerCapture(event.pointerId),
    onpointermove: (event) =>
      event.buttons && rotateCamera(event.movementX / 120, event.movementY / 120),
    onkeydown: (event) => {
      if (!KEY_DIRECTIONS[event.key]) return;
      event.preventDefault();
      rotateCamera(...KEY_DIRECTIONS[event.key].map((step) => step / 8));
    },
  };
}

function projectPoint([x, y, z], camera) {
  const rotatePlane = (a, b, angle) => [
    a * Math.cos(angle) + b * Math.sin(angle),
    b * Math.cos(angle) - a * Math.sin(angle),
  ];
  const [screenX, rotatedZ] = rotatePlane(x, z, camera.yaw);
  const [depth, screenY] = rotatePlane(rotatedZ, y, camera.pitch);
  const perspective = CAMERA_DISTANCE / (CAMERA_DISTANCE - depth);
  return { x: screenX * perspective * SCALE, y: -screenY * perspective * SCALE, perspective };
}

/** Centres `points` and scales all three axes equally, as only distances are meaningful. */
function normalizePoints(points) {
  const ranges = [0, 1, 2].map((axis) =>
    [Math.min, Math.max].map((extremum) => extremum(...points.map((point) => point[axis] ?? 0))),
  );
  const halfExtents = ranges.map(([low, high]) => (high - low) / 2);
  const unit = Math.hypot(...halfExtents) / 1.45 || 1;
  return {
    corners: CORNERS.map((corner) =>
      halfExtents.map(
        (halfExtent, axis) => ((corner >> axis) & 1 ? halfExtent : -halfExtent) / unit,
      ),
    ),
    points: points.map((point) =>
      halfExtents.map(
        (halfExtent, axis) => ((point[axis] ?? 0) - ranges[axis][0] - halfExtent) / unit,
      ),
    ),
  };
}

/** Greedily selects the dots whose labels would not overlap, in list order. */
function selectLabelledDots(dots) {
  const isClearOf = (dot) => (other) => Math.hypot(dot.x - other.x, dot.y - other.y) > 48;
  return dots.reduce(
    (selected, dot) => (selected.every(isClearOf(dot)) ? [...selected, dot] : selected),
    [],
  );
}

function ScatterPlot({ rounds, points }) {
  const [camera, setCamera] = useState(INITIAL_CAMERA);
  const box = normalizePoints(points);
  const corners = box.corners.map((corner) => projectPoint(corner, camera));
  const dots = box.points.map((point, i) => ({
    ...projectPoint(point, camera),
    round: rounds[i],
    progress: i / Math.max(rounds.length - 1, 1),
  }));
  const buildPath = (vertices) => `M${vertices.map(({ x, y }) => `${x} ${y}`).join("L")}`;
  const labelledDots = selectLabelledDots([dots.at(-1), ...dots]);
  const renderDot = ({ x, y, perspective, round, progress }) =>
    h(
      "circle",
      { cx: x, cy: y, r: 4.5 * perspective, style: `--progress: ${progress * 100}%` },
      h("title", `Round ${round}`),
    );
  return h(
    "svg.scatter-plot",
    {
      viewBox: "-190 -175 380 350",
      tabindex: 0,
      role: "img",
      "aria-label": "Map of the season",
      ...createCameraHandlers(setCamera),
    },
    h("path.box", {
      d: EDGES.map((edge) => buildPath(edge.map((corner) => corners[corner]))).join(""),
    }),
    h("path.trajectory", { d: buildPath(dots) }),
    [...dots].sort((a, b) => a.perspective - b.perspective).map(renderDot),
    labelledDots.map(({ x, y, round }) => h("text.note", { x: x + 20, y: y + 4 }, `R${round}`)),
  );
}
