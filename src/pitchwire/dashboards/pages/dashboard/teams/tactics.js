// A team's phases in the selected matches: its tactics, and how its phases start and end.

import { h } from "../../shared/hyperscript.js";
import { formatCount, formatIdentifier } from "../../shared/football.js";
import { renderArrow, renderPitch, toScreenPoint } from "../../shared/pitch.js";
import { buildHref } from "../router.js";
import { formatDecimal } from "../format.js";
import { PHASE_CRITERIA_NOTE } from "../match/phases.js";
import { renderCatalogueTags } from "../match/tactics.js";
import { renderPlayerLink } from "../players.js";
import { renderCard, renderDataTable, renderXgTag } from "../widgets.js";

const MAX_TACTICS = 4;
const MAX_EXAMPLES = 3;

/**
 * Renders the tactics that the team uses and concedes. A catalogue holds only one of the two kinds.
 */
export function renderTacticsCards(competition, view) {
  if (!view?.catalogue) return null;
  const [attacking, conceded] = view.catalogue.conceded
    ? [null, view.use]
    : [view.use, view.conceded];
  const tags = renderCatalogueTags(view.catalogue);
  const renderTacticsCard = (title, subject, side, usage) => {
    const description = `${subject}, by shots, each drawn as its most typical phase, attacking to the right. Minutes lead to its best phases.`;
    const data = usage?.tactics.filter(({ phases }) => phases > 0) ?? null;
    return renderCard({ title, description, data, tags, width: 12 }, () =>
      h(
        `.tactic-list.${side}`,
        data.slice(0, MAX_TACTICS).map((tactic) => renderTactic(competition, view.team, tactic)),
      ),
    );
  };
  return [
    renderTacticsCard("Tactics so far", "The team's best tactics", "home", attacking),
    renderTacticsCard(
      "Opponents' tactics so far",
      "What works best against the team",
      "away",
      conceded,
    ),
  ];
}

function renderTactic(
  competition,
  team,
  { name, path, phases, shots, patterns, players = [], examples = [] },
) {
  const points = path.map(([x, y]) => toScreenPoint(x, y));
  const renderPlayer = (player) =>
    h("span", renderPlayerLink(competition, { ...player, team }, players), ` in ${player.phases}`);
  const renderExample = ({ match, number, minute, opponent, outcome }) =>
    h(
      "li",
      h(
        "a",
        { href: buildHref(["match", competition, match], { phase: String(number), tactic: name }) },
        h("span.minute", `${minute}′`),
        h("span.name", `v ${opponent}`),
        ["goal", "shot"].includes(outcome) &&
          h("span.outcome", { class: outcome }, formatIdentifier(outcome)),
      ),
    );
  return h(
    "figure",
    h(
      "div",
      { title: patterns.join("\n") },
      renderPitch(
        name,
        points.slice(1).map((to, i) => renderArrow(points[i], to, 4)),
      ),
    ),
    h(
      "figcaption",
      h("b", name),
      `${formatCount(phases, "phase")} · ${formatCount(shots, "shot")}`,
      h("p.tactic-players", players.map(renderPlayer)),
    ),
    h("ul", examples.slice(0, MAX_EXAMPLES).map(renderExample)),
  );
}

export function renderPhasesCard(tactics) {
  const data = tactics && { starts: tactics.starts, outcomes: tactics.outcomes };
  const renderBreakdown = (heading, groups) => {
    const rows = Object.entries(groups).map(([kind, row]) => ({ kind, ...row }));
    const columns = [
      [heading, (row) => formatIdentifier(row.kind), "text"],
      ["Phases", (row) => h("b", row.phases)],
      ["Actions", (row) => formatDecimal(row.actions, 1), "hide-narrow"],
      ["Gain, m", (row) => formatDecimal(row.progress, 0), "hide-narrow"],
      ["Shots", (row) => row.shots],
      ["Goals", (row) => row.goals],
      ["xG", (row) => formatDecimal(row.xg, 1), "wide"],
    ];
    return renderDataTable(
      columns,
      rows.filter((row) => row.phases),
    );
  };
  const description = `${PHASE_CRITERIA_NOTE} Actions and ground gained are means. Goals include opponents' own goals.`;
  return renderCard(
    { title: "Phases", description, data, tags: renderXgTag(tactics), width: 12 },
    () =>
      h(
        ".breakdowns",
        renderBreakdown("Start", data.starts),
        renderBreakdown("Outcome", data.outcomes),
      ),
  );
}
