// A generic card for a view without a dedicated renderer, such as a plug-in's.

import { h } from "../../shared/hyperscript.js";
import { formatIdentifier } from "../../shared/football.js";
import { formatDecimal } from "../format.js";
import { renderCard, renderDataTable } from "../widgets.js";

const MAX_ROWS = 200;

export function renderGenericCard(name, description, data) {
  const emptyText = "There is nothing to show yet.";
  return renderCard({ title: formatIdentifier(name), description, data, emptyText, width: 4 }, () =>
    h(".scroll", renderValue(data)),
  );
}

const isObject = (value) => value?.constructor === Object;

function renderValue(value) {
  if (isObject(value)) {
    const renderRow = ([name, item]) =>
      h("tr", h("td.text", formatIdentifier(name)), h("td", renderValue(item)));
    return h("table", h("tbody", Object.entries(value).map(renderRow)));
  }
  if (Array.isArray(value)) {
    if (!isObject(value[0]))
      return value.map((item, index) => [index > 0 && ", ", renderValue(item)]);
    const columns = Object.keys(value[0]).map((name) => [
      formatIdentifier(name),
      (row) => renderValue(row?.[name]),
    ]);
    const truncationNote =
      value.length > MAX_ROWS && h("p.card-description", `The last ${MAX_ROWS} of ${value.length}`);
    return [renderDataTable(columns, value.slice(-MAX_ROWS)), truncationNote];
  }
  if (typeof value === "boolean") return value ? "Yes" : "No";
  return typeof value === "string" ? value : formatDecimal(value, Number.isInteger(value) ? 0 : 2);
}
