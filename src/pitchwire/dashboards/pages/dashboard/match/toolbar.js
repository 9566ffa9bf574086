// The toolbar under the score: section links, the video button and the report links.

import { h } from "../../shared/hyperscript.js";
import { SIDES, formatClock } from "../../shared/football.js";
import { renderReportButton } from "../widgets.js";
import { renderVideoButton } from "./video.js";

/** `sectionNames` are also the sections' element ids. */
export function renderToolbar(match, competition, sectionNames) {
  const { summary, live } = match.present;
  const renderJumpButton = (name) =>
    h("button", { onclick: () => document.getElementById(name)?.scrollIntoView() }, name);
  return h(
    ".toolbar",
    sectionNames.length > 0 &&
      h(".segments", { role: "group", "aria-label": "Go to" }, sectionNames.map(renderJumpButton)),
    h(
      ".tools",
      live?.actions > 0 && [renderVideoButton(summary), renderDebriefButtons(match)],
      summary.status === "scheduled" &&
        competition?.matches.finished > 0 &&
        renderScoutButtons(summary),
    ),
  );
}

function renderScoutButtons({ competition, ...summary }) {
  const teams = SIDES.map((side) => summary[side]);
  return teams.map((team, i) =>
    renderReportButton(`Scout ${team}`, "scout", { competition, team, versus: teams[1 - i] }),
  );
}

function renderDebriefButtons({ present: { summary }, moment, past }) {
  const { competition, match, periods, status } = summary;
  const renderButton = (text, timeQuery) =>
    renderReportButton(text, "debrief", { competition, match, ...timeQuery });
  if (past) return renderButton(`Debrief at ${formatClock(moment.period, moment.seconds)}`, moment);
  const isHalfTime = status === "break" && !periods[2];
  return [
    (isHalfTime || periods[2] > 0) && renderButton("Half-time brief", { period: 1 }),
    !isHalfTime && renderButton(status === "finished" ? "Debrief" : "Debrief so far"),
  ];
}
