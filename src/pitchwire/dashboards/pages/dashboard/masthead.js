// The header of every page, and the notices about the gateway's state.

import { h } from "../shared/hyperscript.js";
import { parseRoute, buildHref } from "./router.js";
import {
  selectCompetition,
  getErrorMessage,
  getChannelDeclarations,
  channelClient,
  getReplayStatus,
} from "./store.js";
import { renderReplayPrompts } from "./replay-bar.js";
import { renderSearchBox } from "./search.js";

const SECTIONS = [
  ["matchday", "Matchday", "match"],
  ["league", "League"],
  ["team", "Teams", "player"],
  ["graphics", "Graphics"],
  ["status", "Status"],
];
const GLOBAL_PAGES = ["graphics", "status"];

/** `isStale` is true while the page waits for the data that its route requests. */
export function renderMasthead(isStale) {
  const { page } = parseRoute();
  const name = selectCompetition()?.competition;
  const renderSectionLink = ([target, text, childPage]) => {
    const href = buildHref(name && !GLOBAL_PAGES.includes(target) ? [target, name] : [target]);
    return h(
      "a",
      { href, "aria-current": (page === target || page === childPage) && "page" },
      text,
    );
  };
  const onlineLabel = channelClient.isCurrent && !isStale ? "Connected" : "Updating";
  const offlineLabel = channelClient.failureCount ? "Disconnected" : "Connecting";
  const state = channelClient.connected ? onlineLabel : offlineLabel;
  return h(
    "header.masthead",
    h(
      "a.brand",
      { href: "#/" },
      h("img", { src: "/pages/dashboard/mark.svg", alt: "" }),
      "pitchwire",
    ),
    h("nav", { "aria-label": "Sections" }, SECTIONS.map(renderSectionLink)),
    renderSearchBox(),
    h(
      "a.to-status",
      { href: buildHref(["status"]), title: "Feeds, workers and rejected records" },
      h("span.connection", { class: state.toLowerCase(), role: "status" }, state),
    ),
  );
}

export function renderNotices() {
  const { mismatch, frozen } = getChannelDeclarations() ?? {};
  const messages = [
    getErrorMessage(),
    describeConnectionError(),
    frozen && `The figures are not being updated: ${frozen}.`,
    ...listProcessorErrors(),
    mismatch && `Note: ${mismatch}.`,
  ].filter(Boolean);
  return h(
    ".notices",
    { role: "alert" },
    renderReplayPrompts(),
    messages.map((text) => h("p", text)),
  );
}

function listProcessorErrors() {
  const name = selectCompetition()?.competition;
  const errors = (name && channelClient.getView("competition", name, "faults")?.faults) || [];
  return errors.map(describeProcessorError);
}

function describeProcessorError({ processor, matches, error }) {
  if (processor !== "MatchBuilder")
    return `${processor} is failing, so its figures may be out of date: ${error}`;
  const subject = `${matches.length === 1 ? "match" : "matches"} ${matches.join(", ")}`;
  return `The records of ${subject} are stored, but an error keeps the figures from being updated: ${error}`;
}

function describeConnectionError() {
  const { error } = getReplayStatus();
  if (error?.status === 401)
    return "This gateway needs a token. Open the page as /?token=YOUR_TOKEN.";
  if (error?.status) return `The gateway says: ${error.message}`;
  return (
    channelClient.failureCount > 0 &&
    "The gateway is out of reach. These are the last figures it sent; trying again…"
  );
}
