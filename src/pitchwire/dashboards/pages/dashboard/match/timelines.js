// The match timelines, with markers for goals, cards, substitutions and corrections.

import { h } from "../../shared/hyperscript.js";
import {
  MAX_BITS,
  SIDES,
  describeTieObjective,
  formatSigned,
  formatIdentifier,
} from "../../shared/football.js";
import { computeAxis, renderChart } from "../chart.js";
import {
  formatBits,
  formatProbabilities,
  formatCorrection,
  formatDecimal,
  formatPercent,
  formatSubstitution,
} from "../format.js";
import { OUTCOMES, sampleByMinute } from "../scoreboard.js";
import { renderCard, createQueryChoice, renderTag } from "../widgets.js";
import { toElapsedMinutes, seekToElapsed, buildMatchAxis } from "./match-time.js";

const BASIS_LABELS = {
  prices: "pre-match prices",
  results: "earlier results",
  average: "an average match",
};
const PROBABILITY_AXIS = {
  min: 0,
  max: 1,
  ticks: [0, 0.25, 0.5, 0.75, 1].map((share) => [share, formatPercent(share)]),
};

const createProbabilityFormatter = (i) => (_, point) => formatProbabilities(point.probabilities)[i];

export function toChartPoints(timeline, getValue) {
  return timeline.map((point) => [
    point.elapsed,
    getValue(point) ?? null,
    `${point.minute ?? Math.round(point.elapsed)}′`,
    point,
  ]);
}

/** Renders a chart on the match clock. A click shows the match as of that minute. */
export function renderTimelineChart(match, { renderMarks, ...options }) {
  const { summary } = match.present;
  const selectPoint = ([elapsed]) => seekToElapsed(summary.periods, elapsed);
  return renderChart({
    x: buildMatchAxis(summary),
    onSelect: selectPoint,
    height: 170,
    ...options,
    renderMarks: (position) => [renderMarks?.(position), renderIncidentMarks(match, position)],
  });
}

export function renderInSampleTag(model) {
  const isInSample = model?.includes_this_match ?? model?.in_sample;
  return (
    isInSample &&
    renderTag(
      "In sample",
      "",
      `The model was fitted on this match, among others: ${model.fitted_on}`,
    )
  );
}

function renderIncidentMarks({ summary, present, corrections }, position) {
  const renderMark = (elapsed, kind, title, shape) =>
    h("svg.incident", { x: position.x(elapsed), class: kind }, h("title", title), shape);
  const stem = h("line", { y1: -4, y2: "100%" });
  const renderIncident = ({ kind, side, player, minute, elapsed, bench, own_goal: isOwnGoal }) => {
    const shape =
      kind === "goal"
        ? [stem, h("circle", { cy: -9, r: 5 })]
        : h("rect", { x: -3, y: -14, width: 6, height: 9, rx: 1 });
    return renderMark(
      elapsed,
      `${kind} ${side}`,
      `${minute}′ ${isOwnGoal ? "Own goal" : formatIdentifier(kind)}, ${player ?? summary[side]}${bench ? " (off the pitch)" : ""}`,
      shape,
    );
  };
  const renderSubstitution = (item) =>
    renderMark(
      item.elapsed,
      `substitution ${item.side}`,
      `${item.minute}′ ${formatSubstitution(item)}`,
      h("svg", { y: "100%" }, h("path", { d: "M-4 4h8l-4-8z" })),
    );
  const renderCorrection = (item) => {
    const title = formatCorrection(item, summary);
    return renderMark(toElapsedMinutes(present.summary.periods, item), "correction", title, [
      stem,
      h("path", { d: "M-4-13l8 8m0-8l-8 8" }),
    ]);
  };
  return [
    summary.incidents.filter((item) => item.timed).map(renderIncident),
    summary.substitutions.map(renderSubstitution),
    corrections.filter((item) => item.period).map(renderCorrection),
  ];
}

/** Renders the model's and the market's series, and shades the market's suspensions. */
function renderOddsChart(match, label, y, buildSeries) {
  const { axis, model, market, suspensions } = match["odds-timeline"];
  const wallClockOptions = axis === "wall" && {
    x: {
      ...computeAxis([0, 120, ...market.timeline.map((point) => point.elapsed)], 8),
      title: "Minutes since kick-off",
    },
    onSelect: null,
  };
  const latest = market.timeline.at(-1)?.elapsed ?? 0;
  const renderSuspension = (position, { start, end }) => {
    const [from, to] = [start, end ?? latest].map((elapsed) => parseFloat(position.x(elapsed)));
    return h("rect.suspension", {
      x: `${from}%`,
      width: `${Math.max(to - from, 0.2)}%`,
      height: "100%",
    });
  };
  const hasBothSources = model.timeline.length > 0 && market.timeline.length > 0;
  const series = [
    ...buildSeries(model.timeline, "model", hasBothSources),
    ...buildSeries(market.timeline, "market", hasBothSources),
  ];
  return renderTimelineChart(match, {
    label,
    y,
    series,
    renderMarks: (position) => suspensions.map((interval) => renderSuspension(position, interval)),
    ...wallClockOptions,
  });
}

function renderSourceTags({ summary, odds, "odds-timeline": curves }) {
  const hasQuotes = curves?.market.timeline.length > 0;
  return [
    curves?.model.timeline.length > 0 && renderTag(hasQuotes ? "Model: solid" : "Model"),
    hasQuotes && renderTag(curves.axis === "wall" ? "Market" : "Market: dashed"),
    hasQuotes &&
      curves.starts_estimated &&
      renderTag(
        "Timing estimated",
        "",
        "The periods' starts are a guess, which shifts the market's curve",
      ),
    summary.incidents.some((item) => !item.timed) &&
      renderTag(
        "Goal times estimated",
        "",
        "A goal with no minute counts from when it was first heard of",
      ),
    renderInSampleTag(odds?.model),
  ];
}

/**
 * A tie's charts show the probability of going through, or optionally the result in normal time.
 */
function selectSubject({ summary, odds, "odds-timeline": curves }) {
  if (!curves?.through) return {};
  const [subject, tools] = createQueryChoice("chance", "Chance of", {
    tie: "Tie",
    result: "Normal time",
  });
  const { timeline } = curves.through;
  // A shoot-out takes no match time, so it is one final point that each kick updates.
  const kicks = summary.shootout && odds?.through ? [{ ...timeline.at(-1), ...odds.through }] : [];
  return {
    tools,
    through: subject === "tie" && [...timeline, ...kicks],
    objective: describeTieObjective(summary.stage),
  };
}

function describeBasis({ odds, strength }) {
  const expected = strength
    ? `, which give ${strength.goals.map((goals) => formatDecimal(goals, 1)).join("–")} in expected goals`
    : "";
  return odds?.model && BASIS_LABELS[odds.model.basis] + expected;
}

function renderQualificationCard(match, { through, objective, tools }) {
  const title = `Chance to ${objective}`;
  const description = `With extra time and penalties, from ${describeBasis(match) ?? "the model"}. Dots are goals.`;
  const series = SIDES.map((side, i) => ({
    name: match.summary[side],
    kind: side,
    format: createProbabilityFormatter(i),
    points: toChartPoints(through, (point) => point.probabilities[i]),
  }));
  const tags = [renderTag("Model"), renderInSampleTag(match.odds?.model)];
  return renderCard({ title, description, data: through, tags, tools }, () =>
    renderTimelineChart(match, { label: title, y: PROBABILITY_AXIS, series }),
  );
}

export function renderProbabilityCard(match) {
  const subject = selectSubject(match);
  if (subject.through) return renderQualificationCard(match, subject);
  const basis = describeBasis(match);
  const description = `The chance of each result in normal time${basis ? `; the model starts from ${basis}` : ""}. Dots are goals, triangles substitutions, crosses corrections, and shading a suspended market.`;
  const buildSeries = (timeline, source, hasBothSources) =>
    OUTCOMES.map((outcome, i) => ({
      kind: `${outcome} ${hasBothSources ? source : ""}`,
      points: toChartPoints(timeline, (point) => point.probabilities?.[i]),
      ...(!(hasBothSources && source === "market") && {
        name: match.summary[outcome] ?? "Draw",
        format: createProbabilityFormatter(i),
      }),
    }));
  const title = "Win probability";
  const { tools } = subject;
  return renderCard(
    { title, description, data: match["odds-timeline"], tags: renderSourceTags(match), tools },
    () => renderOddsChart(match, title, PROBABILITY_AXIS, buildSeries),
  );
}

export function renderEntropyCard(match) {
  const { through } = selectSubject(match);
  const description = through
    ? "How open the tie is, in bits: 1 when it is anyone's, and 0 when it is settled."
    : "How open the result in normal time is, in bits: 1.58 when all three are equally likely, and 0 when it is settled.";
  const y = {
    min: 0,
    max: MAX_BITS,
    ticks: [0, 0.5, 1, 1.5].map((value) => [value, value.toFixed(1)]),
  };
  const buildSeries = (timeline, source, hasBothSources) => [
    {
      name: formatIdentifier(source),
      kind: source === "market" && hasBothSources ? "plain market" : "accent",
      format: formatBits,
      points: toChartPoints(timeline, (point) => point.entropy),
    },
  ];
  const title = "Odds entropy";
  if (through)
    return renderCard({ title, description, data: through, tags: renderTag("Model") }, () =>
      renderTimelineChart(match, { label: title, y, series: buildSeries(through, "model") }),
    );
  return renderCard(
    { title, description, data: match["odds-timeline"], tags: renderSourceTags(match) },
    () => renderOddsChart(match, title, y, buildSeries),
  );
}

export function renderMomentumCard(match) {
  const description =
    "Which side has lately had the ball in more threatening places, by expected threat. Click any chart to look back to that minute.";
  const tags = [renderTag("Model"), renderInSampleTag(match.momentum?.model)];
  return renderCard({ title: "Momentum", description, data: match.momentum, tags }, (data) => {
    const timeline = sampleByMinute(data.timeline);
    const peak = Math.max(0.5, ...timeline.map((point) => Math.abs(point.momentum)));
    const points = toChartPoints(timeline, (point) => point.momentum);
    const renderBar = (position, [end, value], i) => {
      const [left, right, level] = [
        position.x(points[i - 1]?.[0] ?? 0),
        position.x(end),
        position.y(Math.abs(value)),
      ].map(parseFloat);
      const box = {
        x: `${left}%`,
        width: `${(right - left) * 0.8}%`,
        y: `${value > 0 ? level : 50}%`,
        height: `${50 - level}%`,
      };
      return h(`rect.bar.${value > 0 ? "home" : "away"}`, box);
    };
    const side = timeline.at(-1).momentum < 0 ? "away" : "home";
    return renderTimelineChart(match, {
      label: "Momentum",
      y: {
        min: -peak,
        max: peak,
        ticks: [
          [peak / 2, "Home"],
          [0, "0"],
          [-peak / 2, "Away"],
        ],
      },
      series: [
        {
          name: "Momentum",
          kind: `no-line ${side}`,
          format: (value) => formatSigned(value, 2),
          points,
        },
      ],
      renderMarks: (position) => points.map((point, i) => renderBar(position, point, i)),
    });
  });
}
