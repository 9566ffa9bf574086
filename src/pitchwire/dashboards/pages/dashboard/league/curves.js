// Charts of entropy and mutual information by round, and their phase plane.

import { h } from "../../shared/hyperscript.js";
import { computeAxis, renderChart } from "../chart.js";
import { formatDecimal } from "../format.js";
import { renderCard, renderTag } from "../widgets.js";

const MEASURES = {
  entropy: ["Entropy", "How evenly the goals so far are spread over all pairs of teams, in nats."],
  mutual_information: [
    "Mutual information",
    "How much a goal's scorer tells of who conceded it, in nats.",
  ],
};
const formatMeasure = (value) => formatDecimal(value, 3);
const getFieldName = (kind, measure) => (kind === "fractional" ? `fractional_${measure}` : measure);
const formatRound = (row) => `Round ${row.round}${row.provisional ? ", provisional" : ""}`;

function renderCurvesCard(curves, options, renderContent) {
  const data = curves && curves.rounds.filter((row) => row.entropy !== null);
  const emptyText = curves?.unavailable ?? "The curves start with a league's first goal.";
  const tags = data?.some((row) => row.inferred) && renderTag("Inferred rounds", "warning");
  return renderCard({ data, emptyText, tags, ...options }, renderContent);
}

function renderRoundMarkers(position, rows, points) {
  return rows.map((row, i) =>
    h(
      "circle.round",
      {
        class: row.provisional && "provisional",
        cx: position.x(points[i][0]),
        cy: position.y(points[i][1]),
        r: 3,
      },
      h("title", formatRound(row)),
    ),
  );
}

export function renderCurveCard({ curves, fit, kind }, measure, width, height) {
  const [title, definition] = MEASURES[measure];
  const name = getFieldName(kind, measure);
  const trend = fit?.measures[name];
  const description = [
    `${definition} Hollow rounds are provisional.`,
    trend && ` The fit is a·bʳ·rᶜ, with R² ${formatMeasure(trend.r_squared)}.`,
    trend?.projection.length > 0 &&
      ` The forecast ends at ${formatMeasure(trend.projection.at(-1))}; nine runs in ten stay in its band, which ends between ${formatMeasure(trend.low.at(-1))} and ${formatMeasure(trend.high.at(-1))}.`,
  ];
  return renderCurvesCard(curves, { title, description, width }, (rows) => {
    const points = rows.map((row) => [row.round, row[name], formatRound(row)]);
    const y = computeAxis([
      ...points.map((point) => point[1]),
      ...(trend ? [...trend.low, ...trend.high] : []),
    ]);
    // A fit to few rounds can leave the y range, so clip it.
    const fitted = trend?.fitted.map((value, i) => [
      i + 1,
      value >= y.min && value <= y.max ? value : null,
    ]);
    const getProjectedRound = (i) => fit.fitted_through + 1 + i;
    const start = trend?.projection.length
      ? points.filter(([round]) => round === getProjectedRound(-1))
      : [];
    const roundCount = Math.max(curves.season_rounds, rows.at(-1).round, 2);
    const ticks = computeAxis([0, roundCount]).ticks.filter(
      ([round]) => Number.isInteger(round) && round <= roundCount,
    );
    const series = [
      { name: "By round", kind: "accent", format: formatMeasure, points },
      { name: "Fit", kind: "draw thin", points: fitted ?? [] },
      {
        name: "Forecast, with its 90% band",
        kind: "home thin",
        points: [
          ...start,
          ...(trend?.projection.map((value, i) => [getProjectedRound(i), value]) ?? []),
        ],
        band: [
          ...start.map(([round, value]) => [round, value, value]),
          ...(trend?.low.map((low, i) => [getProjectedRound(i), low, trend.high[i]]) ?? []),
        ],
      },
    ];
    return renderChart({
      label: title,
      x: { min: 0, max: roundCount, ticks, title: "Round" },
      y,
      series,
      height,
      renderMarks: (position) => renderRoundMarkers(position, rows, points),
    });
  });
}

export function renderPhasePlaneCard({ curves, kind }, width) {
  const title = "Phase plane";
  const description =
    "The season's path: mutual information against entropy, a dot for each round.";
  return renderCurvesCard(curves, { title, description, width }, (rows) => {
    const points = rows.map((row) => [
      row[getFieldName(kind, "entropy")],
      row[getFieldName(kind, "mutual_information")],
      formatRound(row),
    ]);
    const [x, y] = [0, 1].map((axis) => computeAxis(points.map((point) => point[axis])));
    const renderLabel = (position, i) =>
      h(
        "text.note",
        { x: position.x(points[i][0]), y: position.y(points[i][1]), dx: 4, dy: -11 },
        `R${rows[i].round}`,
      );
    const renderMarks = (position) => [
      renderRoundMarkers(position, rows, points),
      [0, rows.length - 1].map((i) => renderLabel(position, i)),
    ];
    return renderChart({
      label: title,
      x: { ...x, title: "Entropy" },
      y,
      series: [{ name: "Mutual information", kind: "accent", format: formatMeasure, points }],
      renderMarks,
      height: 290,
    });
  });
}
