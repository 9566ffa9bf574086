// Each side's deviation from its baseline style.

import { h } from "../../shared/hyperscript.js";
import { SIDES } from "../../shared/football.js";
import { BASELINE_SOURCE_LABELS, describeDeviation } from "../../shared/prototypes.js";
import { updateQueryParams, getQueryParam } from "../router.js";
import { formatDecimal } from "../format.js";
import { renderPlayerLink } from "../players.js";
import { renderAlert } from "../scoreboard.js";
import { renderStyleMap } from "../style-map.js";
import { renderCard, createQueryChoice, renderMeter, renderSwatch, renderTag } from "../widgets.js";
import { renderInSampleTag, toChartPoints, renderTimelineChart } from "./timelines.js";

const SPANS = { so_far: "So far", recent: "Last 15′" };

export function renderDeviationCard({ style, summary }, side) {
  const [span, tools] = createQueryChoice("span", "Span", SPANS);
  const data = style && style[side];
  const baselineLabel = BASELINE_SOURCE_LABELS[data?.baseline.source];
  const tags =
    baselineLabel &&
    renderTag(
      "Borrowed baseline",
      "warning",
      `Too few matches of their own: the rest is borrowed (${baselineLabel})`,
    );
  const description = `The kinds of action that differ most from ${data?.baseline.text ?? "the team's earlier matches"}: today's count v the usual one in as many actions.`;
  return renderCard({ title: `${summary[side]}: style`, description, data, tags, tools }, () => [
    h(
      ".deviation-summary",
      h("b", describeDeviation(data[span].percentile)),
      data[span].percentile !== null &&
        h(
          "span",
          `Percentile ${formatDecimal(data[span].percentile, 0)}`,
          renderMeter(data[span].percentile / 100, side),
        ),
    ),
    renderStyleMap(data[span], ["More than usual", "Less than usual"], side),
    h(
      "dl.remarks",
      data.forcing.text && [h("dt", "Opponents"), h("dd", data.forcing.text)],
      data.players
        .filter(({ text }) => text)
        .slice(0, 1)
        .map((player) => [
          h("dt", renderPlayerLink(summary.competition, { ...player, team: summary[side] })),
          h("dd", player.text),
        ]),
    ),
  ]);
}

export function renderDeviationCurveCard(match) {
  const [span, tools] = createQueryChoice("span", "Span", SPANS);
  const { style, summary } = match;
  const description =
    "Each side's distance from its usual style, as a percentile of other matches at the same stage.";
  const title = "Deviation and alerts";
  const data = style && { timeline: style.timeline, alerts: style.alerts };
  return renderCard(
    { title, description, data, tools, tags: renderInSampleTag(style?.model) },
    ({ timeline, alerts }) => [
      renderTimelineChart(match, {
        label: title,
        y: { min: 0, max: 100, ticks: [0, 25, 50, 75, 100].map((value) => [value, value]) },
        series: SIDES.map((side, i) => ({
          name: summary[side],
          kind: side,
          format: (value) => formatDecimal(value, 0),
          points: toChartPoints(timeline, (point) => point[span][i]),
        })),
      }),
      h(
        "ul.alerts",
        alerts.map((alert) => h("li", h("p", renderAlert(alert)))),
      ),
    ],
  );
}

export function renderChangesCard({ style }) {
  const description =
    "The ten minutes after a substitution, a goal or a red card v the 15 before, in as many actions. One ordinary spell in ten differs as much.";
  return renderCard(
    { title: "What changed", description, data: style && style.changes },
    (changes) => {
      const getChangeKey = ({ side, elapsed }) => `${side}:${elapsed}`;
      const selected =
        changes.find((change) => getChangeKey(change) === getQueryParam("change")) ??
        changes.at(-1);
      const renderItem = (change) =>
        h(
          "button",
          {
            "aria-pressed": String(change === selected),
            onclick: () => updateQueryParams({ change: getChangeKey(change) }),
          },
          renderSwatch(change.side),
          h("span.name", change.headline),
        );
      return [
        h(
          "ol.phases.changes",
          changes.map((change) => h("li", renderItem(change))),
        ),
        renderStyleMap(selected, ["More than before", "Less than before"], selected.side),
      ];
    },
  );
}
