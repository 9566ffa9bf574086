// The operator console. Each control is one HTTP request, which any other client can also send.

import { h } from "../../shared/hyperscript.js";
import { formatIdentifier } from "../../shared/football.js";
import { RENDERERS } from "../../overlays/renderers.js";
import { updateQueryParams, getQueryParam } from "../router.js";
import { channelClient, getReadOnlyGateway } from "../store.js";
import { renderLoading, renderPageHead, renderSegments, renderTag } from "../widgets.js";
import { renderClockPanel } from "./clock.js";
import { renderShortcutHelp } from "./shortcuts.js";
import { renderMatchPanel, getPreviewedMatch, isSameMatch } from "./matches.js";
import { getDisabledReasons, pollSavedState, isSaving, sendCommand } from "./commands.js";
import { renderOutputPanel } from "./output.js";
import { renderPanel } from "./controls.js";
import { renderScorePanel, renderOverridesPanel } from "./score.js";
import { renderTakesPanel } from "./takes.js";
import { renderTeamsPanel } from "./teams.js";

const TARGETS = [
  ["air", "On air"],
  ["preview", "Preview"],
];

/** Keeps the console usable when the frame request fails, so the match can be taken off air. */
const FALLBACK_FRAME = {
  graphics: Object.keys(RENDERERS).map((name) => ({ name, title: formatIdentifier(name) })),
};

const getMatchView = (matchKey, name) =>
  matchKey && channelClient.getView("match", matchKey.competition, matchKey.match, name);
const formatTeams = (summary) => summary && `${summary.home} v ${summary.away}`;

export function renderOperatorPage() {
  // Requested separately from the frame, which may block while a delay is prepared.
  const desk = pollSavedState("desk", "/api/graphics", {}, 1).data;
  const frameResponse = pollSavedState("frame", "/api/graphics/frame", {}, 1);
  const frame = frameResponse.data ?? (frameResponse.error && FALLBACK_FRAME);
  const gateway = getReadOnlyGateway();
  if (!desk || !frame || !gateway) return { title: "Graphics", content: renderLoading() };
  const match = getPreviewedMatch(desk);
  const graphic = frame.graphics.find(({ name }) => name === getQueryParam("preview"));
  const previewed = graphic ?? frame.graphics[0];
  const { graphics: readOnlyReason } = getDisabledReasons();
  const description = [
    "Your mixer's 1920 × 1080 browser source, which can change nothing: ",
    h("a", { href: gateway.buildUrl("/overlay"), target: "_blank" }, gateway.buildUrl("/overlay")),
  ];
  const statusTags = [
    isSaving() && renderTag("Saving…", "saving"),
    readOnlyReason && renderTag(readOnlyReason, "warning"),
  ];
  const graphicsPanels = [
    renderPreviewPanel(previewed, match, gateway),
    renderAirPanel(desk, gateway),
    renderTakesPanel(desk, frame, previewed, gateway),
    renderOutputPanel(desk, frame.phase, getMatchView(desk.on_air, "summary")),
    renderTeamsPanel(getMatchView(match, "summary")),
  ];
  const content = h(
    ".desk",
    renderPageHead("Graphics", description, statusTags, renderShortcutHelp()),
    h(".desk-graphics", graphicsPanels),
    h(".desk-controls", renderMatchPanel(desk), renderOverridePanels(desk, match)),
  );
  return { title: "Graphics", content };
}

function renderPreviewPanel({ name, title }, match, gateway) {
  const frameResponse = pollSavedState(
    "preview",
    "/api/graphics/frame",
    { graphic: name, ...match },
    2,
  );
  const summary = getMatchView(match, "summary");
  const src = gateway.buildUrl(`/overlay/${name}`, { take: "always", ...match });
  const note = summary === null ? "Choose a match." : frameResponse.data?.reasons[name];
  return renderPanel(
    { title: "Preview", tools: h("span.hint", formatTeams(summary)) },
    renderMonitor("Preview", src, note && (summary ? `${title}: ${note}` : note)),
  );
}

function renderAirPanel(desk, gateway) {
  const summary = getMatchView(desk.on_air, "summary");
  const tags = [
    desk.frozen && renderTag("Frozen", "warning"),
    desk.delay > 0 && renderTag(`${desk.delay} s delay`),
  ];
  const kind = desk.shown.length && summary ? "on-air" : "";
  return renderPanel(
    { title: "On air", tags, kind, tools: h("span.hint", formatTeams(summary)) },
    renderMonitor(
      "On air",
      gateway.buildUrl("/overlay"),
      summary === null && "No match is on air.",
    ),
  );
}

function renderMonitor(title, src, note) {
  return h(".monitor", h("iframe", { key: src, src, title, tabindex: -1 }), note && h("p", note));
}

/** These panels act on the on-air match, unless the operator selects the previewed one. */
function renderOverridePanels({ on_air: onAir }, previewed) {
  const hasTwoTargets = onAir && !isSameMatch(onAir, previewed);
  const target = onAir ? getQueryParam("correct", ["air", "preview"]) : "preview";
  const matchKey = target === "air" ? onAir : previewed;
  const summary = getMatchView(matchKey, "summary");
  const live = getMatchView(matchKey, "live");
  if (!summary)
    return renderPanel({ title: "Score" }, h("p.hint", "Choose a match, or make a new one."));
  const version = [summary, live?.status, live?.period, live?.at, live?.stopped, live?.added];
  const state = pollSavedState(JSON.stringify(matchKey), "/api/desk", matchKey, 5, version).data;
  const { graphics, match: disabled } = getDisabledReasons();
  const runCommand = (name, fields) => sendCommand(name, fields, matchKey);
  const panelContext = { summary, state, runCommand, disabled };
  const selectTarget = (value) => updateQueryParams({ correct: value });
  return [
    disabled && !graphics && h("p.tag.warning", disabled),
    renderScorePanel(
      panelContext,
      hasTwoTargets && renderSegments("Match to correct", TARGETS, target, selectTarget),
    ),
    renderClockPanel(panelContext),
    renderOverridesPanel(panelContext),
  ];
}
