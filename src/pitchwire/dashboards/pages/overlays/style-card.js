import { h } from "../shared/hyperscript.js";
import { SIDES } from "../shared/football.js";
import { renderPitch } from "../shared/pitch.js";
import {
  BASELINE_SOURCE_LABELS,
  formatPrototypeName,
  renderPrototypeMarks,
  describeDeviation,
} from "../shared/prototypes.js";
import { renderHeading, renderTeamName } from "./components.js";

export function renderStyleCard(deviations, match) {
  const baselineNames = [
    ...new Set(deviations.map((row) => BASELINE_SOURCE_LABELS[row.baseline])),
  ].filter(Boolean);
  const renderTeam = (side) => {
    const rows = deviations.filter((row) => row.side === side);
    if (!rows.length) return null;
    return h(
      `.deviations.${side}`,
      h(
        ".deviation-summary",
        renderTeamName(match, side),
        h("span.note", describeDeviation(rows[0].percentile)),
      ),
      h(
        ".style-details",
        renderPitch("Changes of style", renderPrototypeMarks(rows)),
        h("div", rows.map(renderChange)),
      ),
    );
  };
  const note = baselineNames.length
    ? `Baseline borrowed: ${baselineNames.join(", ")}`
    : "Against as many earlier actions";
  return [renderHeading("Style", note, match), SIDES.map(renderTeam)];
}

function renderChange(row, _, rows) {
  const baselineText = row.usual < 0.05 ? "under 0.1" : row.usual.toFixed(1);
  const countText = `${Math.round(row.count)}, usually ${baselineText}`;
  return h(
    `.change.${row.change}`,
    h("b", row.change === "more" ? "More" : "Fewer", h("span.note", countText)),
    h("p", formatPrototypeName(row, rows)),
  );
}
