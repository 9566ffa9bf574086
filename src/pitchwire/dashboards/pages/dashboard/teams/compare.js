// Compares two styles. A profile is a list of weights, one for each of the model's prototypes.

import { h } from "../../shared/hyperscript.js";
import { formatIdentifier } from "../../shared/football.js";
import { getPrototypes } from "../store.js";
import { formatDecimal } from "../format.js";
import { renderStyleMap } from "../style-map.js";
import { renderCard, renderDataTable } from "../widgets.js";

const MAX_DIFFERENCES = 4;
/** A smaller difference could read as "0.1 v 0.1". The views and reports use the same. */
const MIN_DIFFERENCE = 0.15;
const MAX_TYPES = 9;
const TYPE_LABELS = {
  dribble: "Carry",
  receival: "Ball received",
  out: "Ball put out",
  freekick: "Free kick",
  goalkick: "Goal kick",
};
export const NO_STYLE_MESSAGE =
  "A style is drawn from finished matches with events, and there is none yet.";

const sumValues = (values) => values.reduce((total, value) => total + value, 0);

/**
 * Returns each prototype with the first style's actions as `count`, and the second's as `usual`.
 */
export function computePrototypeCounts(...styles) {
  const [firstCounts, secondCounts] = styles.map(({ profile, actions }) => {
    const scale = actions / (sumValues(profile) || 1);
    return profile.map((weight) => weight * scale);
  });
  return getPrototypes()?.map((prototype, i) => ({
    ...prototype,
    count: firstCounts[i],
    usual: secondCounts?.[i],
  }));
}

/** `first` and `second` are { name, profile, actions }: undefined while loading, null if absent. */
export function renderComparisonCards([first, second], unit, tools) {
  const data = first && second && computePrototypeCounts(first, second);
  const description = `Actions per ${unit}: ${data ? `${first.name} v ${second.name}, ` : ""}where the two differ most.`;
  return [
    renderCard(
      {
        title: "Comparison",
        description,
        data,
        emptyText: "The other has no play to compare.",
        tools,
        width: 8,
      },
      () =>
        renderStyleMap(findLargestDifferences(data), [
          `More from ${first.name}`,
          `More from ${second.name}`,
        ]),
    ),
    renderCard(
      {
        title: "Mix of actions",
        description: `The commonest types, per ${unit}.`,
        data: data && sumByType(data),
        width: 4,
      },
      (rows) => renderTypeTable(rows, first, second),
    ),
  ];
}

/** The square root stabilizes the variance, so common and rare prototypes are comparable. */
function findLargestDifferences(rows) {
  const computeDifference = (row) => Math.sqrt(row.count) - Math.sqrt(row.usual);
  const selectLargest = (sign) =>
    rows
      .filter((row) => (row.count - row.usual) * sign >= MIN_DIFFERENCE)
      .sort((a, b) => (computeDifference(b) - computeDifference(a)) * sign)
      .slice(0, MAX_DIFFERENCES);
  return { more: selectLargest(1), less: selectLargest(-1) };
}

function sumByType(rows) {
  const totals = [...new Set(rows.map((row) => row.type))].map((type) => {
    const typeRows = rows.filter((row) => row.type === type);
    return {
      type,
      first: sumValues(typeRows.map((row) => row.count)),
      second: sumValues(typeRows.map((row) => row.usual)),
    };
  });
  return totals.sort((a, b) => b.first + b.second - a.first - a.second).slice(0, MAX_TYPES);
}

function renderTypeTable(rows, first, second) {
  const renderHeading = ({ name }) => h("span", { style: "white-space: normal" }, name);
  const columns = [
    ["Type", (row) => TYPE_LABELS[row.type] ?? formatIdentifier(row.type), "text"],
    [renderHeading(first), (row) => h("b", formatDecimal(row.first, 1))],
    [renderHeading(second), (row) => formatDecimal(row.second, 1)],
  ];
  return renderDataTable(columns, rows);
}
