import { h } from "../shared/hyperscript.js";
import { SIDES } from "../shared/football.js";
import { renderCrest, renderSimulatedTag } from "./components.js";

export function renderScoreBug([score], match) {
  const renderTeam = (side) =>
    h(
      `.club.${side}`,
      h("i.kit"),
      renderCrest(match[side]),
      h("span.short.fit", match[side].short),
      h(
        ".reds",
        Array.from({ length: score[`${side}_red_cards`] }, () => h("i")),
      ),
    );
  // A changed key creates a new element, which restarts the roll-in animation.
  const renderGoals = (side, count = score[`${side}_goals`]) =>
    h("b", { key: side + count }, count);
  const renderTab = (name, field) => {
    const pair = SIDES.map((side) => score[`${side}_${field}`]);
    return Number.isInteger(pair[0]) && h("span", `${name} ${pair.join("–")}`);
  };
  return [
    h(
      ".strip",
      match.clock && h(".clock", match.clock),
      renderTeam("home"),
      h(
        ".goals",
        score.status === "scheduled" || score.home_goals === null
          ? "v"
          : [renderGoals("home"), h("i"), renderGoals("away")],
      ),
      renderTeam("away"),
    ),
    h(
      ".tabs",
      score.added > 0 && h("span.added", `+${score.added}`),
      renderTab("Aggregate", "aggregate"),
      renderTab("Penalties", "shootout"),
      score.credit && h("span", score.credit),
      match.simulated && renderSimulatedTag(),
    ),
  ];
}
