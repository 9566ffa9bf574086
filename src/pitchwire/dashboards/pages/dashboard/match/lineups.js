// The team sheets, with each player's goals, cards and substitution.

import { h } from "../../shared/hyperscript.js";
import { SIDES, formatIdentifier } from "../../shared/football.js";
import { formatSubstitution } from "../format.js";
import { renderCard, renderSwatch } from "../widgets.js";

/** Returns null if there is neither a team sheet nor a substitution. */
export function renderLineupsCard({ lineups, summary }) {
  const { substitutions } = summary;
  if (!lineups && !substitutions.length) return null;
  const description =
    "▲ came on, and ▼ went off. A card shown off the pitch leaves the side no weaker.";
  return renderCard(
    { title: "Line-ups", description, data: { ...lineups, substitutions }, width: 12 },
    () =>
      h(
        ".sheets",
        SIDES.map((side) => renderTeamSheet(summary, side, lineups?.[side] ?? {})),
      ),
  );
}

function renderTeamSheet(summary, side, { formation, starters = [], bench = [] }) {
  const filterBySide = (items) => items.filter((item) => item.side === side);
  const substitutions = filterBySide(summary.substitutions);
  const incidents = filterBySide(summary.incidents);
  const renderMember = (member) => {
    const isMember = (name, id) =>
      id && member.player_id ? id === member.player_id : name === member.player;
    return h(
      "li",
      h("span.number", member.number),
      h("span.name", { title: member.full_name }, member.player),
      substitutions.map(
        (item) => isMember(item.on, item.on_id) && h("span.moved.up", `▲ ${item.minute}′`),
      ),
      incidents.map(
        (item) =>
          !item.own_goal && isMember(item.player, item.player_id) && renderIncidentIcon(item),
      ),
      substitutions.map(
        (item) => isMember(item.off, item.off_id) && h("span.moved", `▼ ${item.minute}′`),
      ),
    );
  };
  const renderSubstitution = (item) =>
    h("li", h("span.number", `${item.minute}′`), h("span.name", formatSubstitution(item)));
  const renderList = (title, items) => items.length > 0 && [h("h3", title), h("ul", items)];
  return h(
    `.sheet.${side}`,
    h("p.caption", renderSwatch(side), h("b.name", summary[side]), formation),
    h(
      ".lists",
      starters.length > 0 &&
        h(
          "div",
          renderList("Starting", starters.map(renderMember)),
          renderList("Substitutions", substitutions.map(renderSubstitution)),
        ),
      h(
        "div",
        starters.length ? null : renderList("Substitutions", substitutions.map(renderSubstitution)),
        renderList("Bench", bench.map(renderMember)),
      ),
    ),
  );
}

function renderIncidentIcon({ kind, minute, bench }) {
  const title = `${minute}′ ${formatIdentifier(kind)}${bench ? ", off the pitch" : ""}`;
  return h(kind === "goal" ? "i.scored" : `i.booking.${kind}`, { title, class: bench && "bench" });
}
