import { h } from "../shared/hyperscript.js";
import { formatSigned, splitTableSections } from "../shared/football.js";
import { renderHeading } from "./components.js";

const MAX_ROWS = 24;
const MAX_PRIZES = 8;
const HEIGHT = 874;
const HEADING_HEIGHT = 38;
const LEGEND_ROW_HEIGHT = 28;

export function renderTable(standings, match) {
  const rows = selectVisibleRows(standings);
  const sections = splitTableSections(rows);
  const prizes = rows.filter(
    (row, i) => row.prize && rows.findIndex((other) => other.prize === row.prize) === i,
  );
  const legendRows = prizes.slice(0, MAX_PRIZES);
  const availableHeight =
    HEIGHT -
    HEADING_HEIGHT * (sections.length - 1) -
    LEGEND_ROW_HEIGHT * Math.ceil(legendRows.length / 2);
  const height = Math.min(availableHeight / rows.length, 48);
  // Prizes of one kind, such as two continental cups, differ in opacity.
  const renderZone = ({ prize, prize_kind: kind }) => {
    const rank = prizes
      .filter((other) => other.prize_kind === kind)
      .findIndex((other) => other.prize === prize);
    return h("i.zone", { class: kind, style: `opacity: ${1 / (1 + 0.8 * rank)}` });
  };
  const isProvisional = standings.some((row) => row.provisional);
  const renderRow = (row) =>
    h(
      ".table-row",
      { class: row.side, style: `height: ${height}px` },
      h("span.position", row.position),
      row.prize && renderZone(row),
      h("span.moved", { class: ["down", "", "up"][Math.sign(row.moved) + 1] }),
      h("span.name.fit", row.side ? match[row.side].name : row.team),
      row.deducted !== 0 && h("span.deducted", `${formatSigned(-row.deducted)} pts`),
      h("span", row.played),
      h("span.difference", formatSigned(row.goal_difference)),
      h("b", row.points),
    );
  return [
    renderHeading(
      isProvisional ? "As it stands" : "Table",
      isProvisional ? "Provisional" : "",
      match,
    ),
    sections.map((section) => [
      h(
        ".table-row.columns",
        h("span.name.fit", section.name),
        h("span", "P"),
        h("span.difference", "GD"),
        h("span", "Pts"),
      ),
      section.rows.map(renderRow),
    ]),
    legendRows.length > 0 &&
      h(
        ".zones",
        legendRows.map((row) => h("p", renderZone(row), h("span.fit", row.prize))),
      ),
  ];
}

/** Truncates `standings` to MAX_ROWS: the top rows and the two on-air teams. */
function selectVisibleRows(standings) {
  const onAirRows = standings.filter((row) => row.side);
  const otherRows = standings.filter((row) => !row.side).slice(0, MAX_ROWS - onAirRows.length);
  return standings.filter((row) => row.side || otherRows.includes(row));
}
