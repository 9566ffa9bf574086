// Components shared by every dashboard page.

import { h } from "../shared/hyperscript.js";
import { renderValueField } from "./field.js";
import { updateQueryParams, openRoute, buildHref, getQueryParam } from "./router.js";
import { selectCompetition, listCompetitions, getReadOnlyGateway } from "./store.js";
import { formatCompetitionName } from "./format.js";

const DOWNLOAD_ICON = h(
  "svg",
  { viewBox: "0 0 16 16", "aria-hidden": "true" },
  h("path", { d: "M8 2v8M4.5 7L8 10.5 11.5 7M3 13.5h10" }),
);

export const renderEmpty = (text) => h("p.empty", text);
export const renderLoading = () => h("p.empty.loading", { role: "status" }, "Loading…");
export const renderTag = (text, kind = "", title = null) =>
  h("span.tag", { class: kind, title }, text);
export const renderSimulatedTag = (view) =>
  view?.simulated && renderTag("Simulated", "warning", "Made up by the simulator");
export const XG_NAMES = { provider: "Provider's xG", model: "Model's xG", mixed: "Mixed xG" };
const XG_SOURCES = {
  provider: "The data provider's own expected goals",
  model: "Expected goals by pitchwire's model, as the provider gives none",
  mixed: "The provider's expected goals where it gives them, and otherwise the model's",
};
export const renderXgTag = (view) =>
  view?.xg_source && renderTag(XG_NAMES[view.xg_source], "", XG_SOURCES[view.xg_source]);
export const renderTeamLink = (competition, team) =>
  h("a", { href: buildHref(["team", competition, team]) }, team);
export const renderSwatch = (side) => h(`i.swatch.${side}`);

/**
 * Renders a card with a `title`, a `description` and a download of `data`. `renderContent` is
 * called only when there is data. Empty data shows `emptyText`, or omits the card if that is unset.
 */
export function renderCard(
  { title, description, data, emptyText, width = 6, tags, tools, kind },
  renderContent,
) {
  const isEmpty = data === null || data?.length === 0;
  if (isEmpty && !emptyText) return null;
  const downloadAttributes = {
    onclick: () => downloadJson(title, data),
    "aria-label": `Download ${title} as JSON`,
    title: "Download as JSON",
  };
  const renderBody = () => (isEmpty ? renderEmpty(emptyText) : renderContent(data));
  return h(
    `section.card.w${width}`,
    { class: kind, "aria-label": title },
    h(
      "header",
      h("h2", title),
      tags,
      h(".tools", tools, data && !isEmpty && h("button.icon", downloadAttributes, DOWNLOAD_ICON)),
    ),
    h(".body", data === undefined ? renderLoading() : renderBody()),
    h("p.card-description", description),
  );
}

function downloadJson(title, data) {
  const href = URL.createObjectURL(
    new Blob([JSON.stringify(data, null, 1)], { type: "application/json" }),
  );
  const name = `${title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-")}.json`;
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** `options` are [value, label] pairs. */
export function renderSelect(label, options, value, onSelect) {
  const handleChange = (event) => onSelect(event.target.value);
  return renderValueField(
    "select",
    { "aria-label": label, value, onchange: handleChange },
    options.map(([key, text]) => h("option", { key, value: key, selected: key === value }, text)),
  );
}

export function renderSegments(label, options, value, onSelect) {
  return h(
    ".segments",
    { role: "group", "aria-label": label },
    options.map(([key, text]) =>
      h("button", { "aria-pressed": String(key === value), onclick: () => onSelect(key) }, text),
    ),
  );
}

/** Returns the value of the query parameter `name`, and the segmented control that changes it. */
export function createQueryChoice(name, label, options) {
  const value = getQueryParam(name, Object.keys(options));
  return [
    value,
    renderSegments(label, Object.entries(options), value, (key) =>
      updateQueryParams({ [name]: key }),
    ),
  ];
}

export function renderCompetitionPicker(current, onSelect) {
  const options = listCompetitions().map((item) => [item.competition, formatCompetitionName(item)]);
  return options.length > 1 && renderSelect("Competition", options, current.competition, onSelect);
}

/** Links to a report in a new tab. Its URL is visible, so it must not contain the write token. */
export function renderReportButton(text, report, query) {
  const href = getReadOnlyGateway()?.buildUrl(`/api/report/${report}`, query);
  return href && h("a.button", { href, target: "_blank" }, text);
}

export function renderPageHead(title, text, ...tools) {
  return h(".page-head", h("div", h("h1", title), h("p", text)), h(".tools", tools));
}

/** Calls `renderContent(competition, picker)` once the competition `name` has loaded. */
export function renderCompetitionPage(page, name, renderContent) {
  const competition = selectCompetition(name);
  if (competition)
    return renderContent(
      competition,
      renderCompetitionPicker(competition, (other) => openRoute(page, other)),
    );
  const emptyText = name
    ? `There is no competition called ${name}.`
    : "No match has come in yet. Start a feed or a replay, and this page fills by itself.";
  return {
    title: "Waiting",
    content: competition === undefined ? renderLoading() : renderEmpty(emptyText),
  };
}

/**
 * `columns` are [heading, renderCell(row), class]; `getRowAttributes(row)` can give a row its key.
 */
export function renderDataTable(columns, rows, getRowAttributes = () => ({})) {
  return h(
    "table",
    h(
      "thead",
      h(
        "tr",
        columns.map(([heading, , kind]) => h("th", { scope: "col", class: kind }, heading)),
      ),
    ),
    h(
      "tbody",
      rows.map((row) =>
        h(
          "tr",
          getRowAttributes(row),
          columns.map(([, renderCell, kind]) => h("td", { class: kind }, renderCell(row))),
        ),
      ),
    ),
  );
}

export const renderMeter = (share, kind = "") =>
  h("span.meter", { class: kind }, h("i", { style: `width: ${(share || 0) * 100}%` }));

/** Renders [name, value] `pairs` as large numbers. */
export function renderMetricList(pairs) {
  return h(
    "dl.metric-list",
    pairs.map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );
}
