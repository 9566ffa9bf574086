import { h } from "../shared/hyperscript.js";
import { SIDES } from "../shared/football.js";
import { renderHeading, renderTeamName } from "./components.js";

export function renderLineups(starters, match) {
  const renderTeamSheet = (side) => {
    const players = starters.filter((row) => row.side === side).slice(0, 11);
    const hasNumbers = players.some((row) => row.number !== null);
    const renderStarter = (row) =>
      h(".starter", hasNumbers && h("b", row.number), h("span.fit", row.player));
    const note = players.length ? players[0].formation : "To be announced";
    return h(
      ".sheet",
      renderTeamName(match, side),
      h(".note.fit", note),
      players.map(renderStarter),
    );
  };
  return [renderHeading("Line-ups", "", match), h(".sheets", SIDES.map(renderTeamSheet))];
}
