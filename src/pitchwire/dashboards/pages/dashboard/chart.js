// A responsive SVG chart. All coordinates are percentages, so it needs no layout measurement.

import { h } from "../shared/hyperscript.js";
import { clampValue } from "../shared/football.js";
import { useState } from "../vendor/preact/hooks.js";
import { createElement } from "../vendor/preact/preact.js";

const NO_CURSOR = -1;

/** Returns an axis with round ticks that spans all finite `values`. */
export function computeAxis(values, maxIntervals = 5) {
  const finiteValues = values.filter(Number.isFinite);
  const [low, high] = finiteValues.length
    ? [Math.min(...finiteValues), Math.max(...finiteValues)]
    : [0, 1];
  const roughStep = (high - low || 1) / maxIntervals;
  const power = 10 ** Math.floor(Math.log10(roughStep));
  const step = power * [1, 2, 5, 10].find((multiplier) => multiplier * power >= roughStep);
  const first = Math.floor(low / step);
  const count = Math.max(Math.ceil(high / step) - first, 1);
  const ticks = Array.from({ length: count + 1 }, (_, i) =>
    Number(((first + i) * step).toPrecision(10)),
  );
  return { min: ticks[0], max: ticks[count], ticks: ticks.map((tick) => [tick, tick]) };
}

/**
 * `x` and `y` are axes: { min, max, ticks: [[value, label]], title }. A series is { name, kind,
 * points: [[x, y, xLabel, source]], format(y, source) }; a null y breaks its line. Its optional
 * `band` is a list of [x, low, high]. `renderMarks(position)` adds elements, and `onSelect(point)`
 * handles a click. The legend shows each series' value at the cursor, or its last value.
 */
export function renderChart(props) {
  return createElement(Chart, { ...props, key: props.label });
}

function Chart({ label, x, y, series, renderMarks, onSelect, height = 200 }) {
  const [cursorIndex, setCursorIndex] = useState(NO_CURSOR);
  const toPercent = (axis, value) => (100 * (value - axis.min)) / (axis.max - axis.min);
  const scale = { x: (value) => toPercent(x, value), y: (value) => 100 - toPercent(y, value) };
  const position = { x: (value) => `${scale.x(value)}%`, y: (value) => `${scale.y(value)}%` };
  const visibleSeries = series.filter(({ points }) => points.length);
  const cursorPoints = visibleSeries[0]?.points ?? [];
  const index = Math.min(cursorIndex, cursorPoints.length - 1);
  const cursorPoint = cursorPoints[index];
  const legendEntries = visibleSeries.map((item) => ({
    ...item,
    point: cursorPoint ? findNearestPoint(item.points, cursorPoint[0]) : item.points.at(-1),
  }));
  return h(
    "figure.chart",
    renderLegend(legendEntries, cursorPoint),
    h(
      "svg.plot",
      {
        height,
        role: "img",
        "aria-label": label,
        tabindex: 0,
        class: onSelect && "clickable",
        ...createPointerHandlers(x, cursorPoints, index, setCursorIndex, onSelect),
      },
      renderGrid(x, y, position),
      renderMarks?.(position),
      h(
        "svg",
        { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
        visibleSeries.map((item) => [
          item.band && renderBand(item, scale),
          renderLine(item, scale),
        ]),
      ),
      cursorPoint &&
        h("line.cursor", {
          x1: position.x(cursorPoint[0]),
          x2: position.x(cursorPoint[0]),
          y2: "100%",
        }),
      legendEntries.map(
        ({ kind, format, point }) =>
          format &&
          point[1] !== null &&
          h("circle.value-marker", {
            class: kind,
            cx: position.x(point[0]),
            cy: position.y(point[1]),
            r: 3.5,
          }),
      ),
    ),
    x.title && h("p.axis-title", x.title),
  );
}

function findNearestPoint(points, x) {
  return points.reduce((best, point) =>
    Math.abs(point[0] - x) < Math.abs(best[0] - x) ? point : best,
  );
}

function renderLegend(legendEntries, cursorPoint) {
  const renderEntry = ({ name, kind, format, point }) =>
    h(
      "span",
      h("i.key", { class: kind }),
      h("span.name", name),
      format && h("b", point[1] === null ? "–" : format(point[1], point[3])),
    );
  return h(
    "figcaption",
    legendEntries.filter(({ name }) => name).map(renderEntry),
    h("span.cursor-label", cursorPoint?.[2]),
  );
}

function renderGrid(x, y, position) {
  return h(
    "g.grid-lines",
    y.ticks.map(([value, text]) => [
      h("line", { x2: "100%", y1: position.y(value), y2: position.y(value) }),
      h("text.y", { x: -8, y: position.y(value), dy: 4 }, text),
    ]),
    x.ticks.map(([value, text, hasDivider]) => [
      hasDivider && h("line.divider", { x1: position.x(value), x2: position.x(value), y2: "100%" }),
      h("text", { x: position.x(value), y: "100%", dy: 18 }, text),
    ]),
  );
}

function renderLine({ kind, points }, scale) {
  const commands = points.map(([x, y], i) => {
    const isConnected = i > 0 && points[i - 1][1] !== null;
    return y === null
      ? ""
      : `${isConnected ? "L" : "M"}${scale.x(x).toFixed(2)} ${scale.y(y).toFixed(2)}`;
  });
  return h("path.line", { class: kind, d: commands.join("") });
}

function renderBand({ kind, band: intervals }, scale) {
  const formatEdge = (boundIndex) =>
    intervals.map((interval) => `${scale.x(interval[0])},${scale.y(interval[boundIndex])}`);
  return h("polygon.band", {
    class: kind,
    points: [...formatEdge(1), ...formatEdge(2).reverse()].join(" "),
  });
}

function createPointerHandlers(x, cursorPoints, index, setCursorIndex, onSelect) {
  const moveCursor = (nextIndex) =>
    setCursorIndex(
      nextIndex === null || !cursorPoints.length
        ? NO_CURSOR
        : clampValue(nextIndex, 0, cursorPoints.length - 1),
    );
  const findPointerIndex = ({ currentTarget, clientX }) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    return cursorPoints.length
      ? cursorPoints.indexOf(
          findNearestPoint(cursorPoints, x.min + ((clientX - left) / width) * (x.max - x.min)),
        )
      : null;
  };
  return {
    onpointermove: (event) => moveCursor(findPointerIndex(event)),
    onpointerleave: () => moveCursor(null),
    onblur: () => moveCursor(null),
    onclick: (event) => cursorPoints.length && onSelect?.(cursorPoints[findPointerIndex(event)]),
    onkeydown: ({ key }) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
      if (step) moveCursor((index < 0 ? cursorPoints.length : index) + step);
      else if (key === "Enter" && index >= 0) onSelect?.(cursorPoints[index]);
    },
  };
}
