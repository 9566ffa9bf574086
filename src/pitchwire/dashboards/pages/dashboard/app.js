// The dashboard's entry point. Each render is a function of the route and the views it reads.

import { h } from "../shared/hyperscript.js";
import { render } from "../vendor/preact/preact.js";
import { parseRoute } from "./router.js";
import { channelClient, requests, serialRequests } from "./store.js";
import { renderLeaguePage } from "./league/page.js";
import { renderMasthead, renderNotices } from "./masthead.js";
import { renderMatchPage } from "./match/page.js";
import { renderMatchdayPage } from "./matchday.js";
import { renderOperatorPage } from "./operator/page.js";
import { setRenderCallback, requestRender } from "./render-scheduler.js";
import { renderReplayBar } from "./replay-bar.js";
import { renderStatusPage } from "./status.js";
import { renderPlayerPage } from "./teams/player.js";
import { renderTeamPage } from "./teams/team.js";
import { renderEmpty } from "./widgets.js";

const PAGES = new Map([
  ["matchday", renderMatchdayPage],
  ["match", renderMatchPage],
  ["league", renderLeaguePage],
  ["team", renderTeamPage],
  ["player", renderPlayerPage],
  ["graphics", renderOperatorPage],
  ["status", renderStatusPage],
]);

const renderNotFoundPage = () => ({
  title: "Not found",
  content: renderEmpty("There is no such page."),
});
let renderedPath = null;

setRenderCallback(() => {
  const { page, segments } = parseRoute();
  const { title, content, isStale } = (PAGES.get(page) ?? renderNotFoundPage)(...segments);
  const path = JSON.stringify([page, ...segments]);
  const focused = document.activeElement;
  const main = h(
    "main",
    { key: path, tabindex: -1, class: channelClient.isCurrent ? "" : "stale" },
    content,
  );
  render([renderMasthead(isStale), renderReplayBar(), renderNotices(), main], document.body);
  document.title = `${title} · pitchwire`;
  if (renderedPath && path !== renderedPath) resetScrollAndFocus();
  else if (focused !== document.activeElement) focused.focus({ preventScroll: true });
  renderedPath = path;
  channelClient.syncSubscriptions();
  requests.evictUnread();
  serialRequests.evictUnread();
});

function resetScrollAndFocus() {
  scrollTo(0, 0);
  document.querySelector("main").focus({ preventScroll: true });
}

addEventListener("hashchange", requestRender);
setInterval(requestRender, 1000); // Displayed ages advance without any message.
requestRender();
