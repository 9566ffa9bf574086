// The status page: the gateway's feeds, workers, store and rejected records.

import { h } from "../shared/hyperscript.js";
import { buildHref } from "./router.js";
import { getAgeSeconds, listCompetitions, channelClient, pollEndpoint } from "./store.js";
import { formatDuration } from "./format.js";
import { isFeedStale } from "./scoreboard.js";
import { renderCard, renderDataTable, renderPageHead, renderTag } from "./widgets.js";

const MAX_REJECTED_ROWS = 50;
const formatInteger = (number) => number.toLocaleString("en-GB");
const formatBytes = (bytes) =>
  bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;

export function renderStatusPage() {
  const status = pollEndpoint("health", "/api/status").data;
  const cards = [
    status?.feed_errors.length > 0 && renderFeedErrors(status.feed_errors),
    status?.failing.length > 0 && renderEngineErrors(status.failing),
    renderFeedsCard(status?.feeds),
    renderStoreCard(),
    status?.workers && renderWorkersCard(status),
    renderRejectedCard(),
  ];
  const head = renderPageHead("Status", "Whether records are coming in, and what became of them.");
  return { title: "Status", content: [head, h(".grid", cards)] };
}

function renderFeedErrors(data) {
  const renderError = (row) => [h("b", row.feed), h("code.excerpt", row.error)];
  const columns = [
    ["Feed and error", renderError, "text"],
    ["Since", (row) => renderTag(`${formatDuration(getAgeSeconds(row.since))} ago`, "warning")],
    ["Reported", (row) => `${formatDuration(getAgeSeconds(row.reported_at))} ago`],
  ];
  const description = "Scores and odds from these sources may be out of date.";
  return renderCard({ title: "Failing sources", description, data, width: 12 }, (rows) =>
    renderDataTable(columns, rows),
  );
}

function renderEngineErrors(data) {
  const renderError = (row) => [
    h("b", `${row.competition}: ${row.processor}`),
    h("code.excerpt", row.error),
  ];
  const description =
    "Records are still stored, but these components' figures are not being updated.";
  const tags = renderTag(`${formatInteger(data.length)} failing`, "warning");
  return renderCard({ title: "Engine errors", description, data, tags, width: 12 }, (rows) =>
    renderDataTable([["Component and error", renderError, "text"]], rows),
  );
}

function renderFeedsCard(data) {
  const renderName = ({ competition, match, teams }) =>
    h("a", { href: buildHref(["match", competition, match]) }, teams.join(" v ") || match);
  // Only an idle match's summary is needed, to read its clock source.
  const getSummary = (row) =>
    channelClient.getView("match", row.competition, row.match, "summary") ?? row;
  // The gateway sets `paused` for a break of normal length, so any other is overdue.
  const isOverdue = ({ clock }, seconds) => isFeedStale({ status: "live", clock }, seconds);
  const isLate = (row) => isOverdue(row, row.age) && isOverdue(getSummary(row), row.age);
  const renderLastReceived = (row) => {
    if (row.paused) return row.status === "break" ? "At a break" : "Paused";
    return isLate(row)
      ? renderTag(`${formatDuration(row.age)} ago`, "warning")
      : `${formatDuration(row.age)} ago`;
  };
  const columns = [
    ["Match", renderName, "text"],
    ["Last record", renderLastReceived],
  ];
  const description =
    "The time since each match in play had an action, a score or a clock reading.";
  return renderCard(
    { title: "Feeds", description, data, emptyText: "No match is in play." },
    (rows) =>
      renderDataTable(
        columns,
        rows.toSorted((a, b) => b.age - a.age),
      ),
  );
}

function renderWorkersCard(status) {
  const data = Object.entries(status.workers).map(([name, worker]) => ({ name, ...worker }));
  const columns = [
    ["Worker", (row) => row.name, "text"],
    ["Partitions", (row) => row.partitions],
    ["Lag", (row) => formatInteger(row.lag)],
    [
      "Latency",
      (row) =>
        row.latency < 1 ? `${Math.round(row.latency * 1000)} ms` : formatDuration(row.latency),
    ],
    ["Last report", (row) => `${formatDuration(getAgeSeconds(row.at))} ago`],
  ];
  const description = `Lag counts Kafka messages. ${formatInteger(status.lag_kafka_updates)} updates wait to be copied to Kafka.`;
  return renderCard(
    { title: "Workers", description, data, emptyText: "No worker is running.", width: 12 },
    (rows) => renderDataTable(columns, rows),
  );
}

function renderRejectedCard() {
  const page = pollEndpoint("rejected", "/api/rejected", { limit: MAX_REJECTED_ROWS }, 5).data;
  const renderEntry = ({ reason, excerpt, origin, line }) => [
    h("b", reason),
    " ",
    origin && renderTag(origin),
    line && renderTag(`line ${line}`),
    h("code.excerpt", excerpt),
  ];
  const options = {
    title: "Rejected records",
    description: "The latest, newest first. Correct one, and resend it.",
    data: page?.latest,
    width: 12,
    emptyText: "No record has been rejected.",
    tags: page?.total > 0 && renderTag(`${formatInteger(page.total)} in all`, "warning"),
  };
  return renderCard(options, (rows) =>
    h(
      ".scroll",
      { tabindex: 0 },
      renderDataTable([["Reason and record", renderEntry, "text"]], rows),
    ),
  );
}

function renderStoreCard() {
  const data = pollEndpoint(`store of ${listCompetitions()?.length}`, "/api/store", {}, 30).data;
  const renderName = ({ competition }) =>
    h("a", { href: buildHref(["matchday", competition]) }, competition);
  const columns = [
    ["Competition", renderName, "text"],
    ["Matches", (row) => formatInteger(row.matches)],
    ["Size", (row) => formatBytes(row.bytes)],
  ];
  const description = "Back one up with “pitchwire store export”, and remove it with “store drop”.";
  return renderCard(
    { title: "Store", description, data, emptyText: "The store is empty." },
    (rows) => h(".scroll", { tabindex: 0 }, renderDataTable(columns, rows)),
  );
}
