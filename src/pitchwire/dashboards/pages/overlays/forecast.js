import { h } from "../shared/hyperscript.js";
import { renderHeading } from "./components.js";

const RESULT_LABELS = { if_win: "Win", if_draw: "Draw", if_loss: "Lose" };

export function renderForecast(rows, match) {
  const results = Object.keys(RESULT_LABELS);
  const hasStakes = rows.some((row) => results.some((result) => row[result]));
  const renderRow = (row) =>
    h(
      `.forecast-row.${row.side}`,
      h("i.swatch"),
      h(".forecast-subject", h("b.fit", match[row.side].name), h("span.note.fit", row.prize)),
      h("span.value.now.fit", row.now),
      hasStakes && results.map((result) => h("span.value", row[result])),
    );
  return [
    renderHeading(hasStakes ? "At stake" : "Forecast", "Model", rows[0]),
    h(
      ".forecast-row.columns",
      h(".forecast-subject"),
      h("span.value.now", hasStakes ? "Now" : "Chance"),
      hasStakes && results.map((result) => h("span.value", RESULT_LABELS[result])),
    ),
    rows.map(renderRow),
  ];
}
