import { h } from "../shared/hyperscript.js";
import { renderHeading } from "./components.js";

const MAX_TIES = 8;

export function renderBracket(rows, match) {
  // A round with more than MAX_TIES ties is paged: show the page with the on-air match.
  const getPageNumber = (row) => Math.ceil(row.tie / MAX_TIES);
  const visibleRows = rows.filter(
    (row) => getPageNumber(row) === getPageNumber(rows.find((other) => other.side) || row),
  );
  const renderRow = (row, i) =>
    h(
      ".table-row.bracket-row",
      {
        class: `${row.side} ${i % 2 ? "" : "first"} ${visibleRows[i ^ 1].through ? "eliminated" : ""}`,
      },
      h("span.mark", { class: row.through ? "through" : row.provisional && "playing" }),
      h("span.name.fit", row.side ? match[row.side].name : row.team),
      h("span", row.shootout !== null && `(${row.shootout})`),
      h("b", row.aggregate),
    );
  const isProvisional = visibleRows.some((row) => row.provisional);
  return [
    renderHeading(rows[0].stage, isProvisional ? "As it stands" : "", match),
    visibleRows.map(renderRow),
  ];
}
