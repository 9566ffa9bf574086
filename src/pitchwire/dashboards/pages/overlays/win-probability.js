import { h } from "../shared/hyperscript.js";
import { MAX_BITS, SIDES, describeTieObjective } from "../shared/football.js";
import { renderHeading } from "./components.js";

const OUTCOMES = ["home", "draw", "away"];

export function renderWinProbability([row], match) {
  const isTie = row.settles_on === "tie";
  const [outcomes, maxEntropy] = isTie ? [SIDES, 1] : [OUTCOMES, MAX_BITS];
  const title = isTie ? `Chance to ${describeTieObjective(match.stage)}` : "Win probability";
  const getPercent = (outcome) => row[`${outcome}_percent`];
  // Show 0 and 100 only once the match has finished.
  const formatOpenPercent = (value) =>
    (match.status !== "finished" && { 0: "<1", 100: ">99" }[value]) || value;
  const renderOutcome = (outcome) =>
    h(
      `.outcome.${outcome}`,
      outcome === "draw" && h("small", "Draw "),
      formatOpenPercent(getPercent(outcome)),
      h("small", "%"),
    );
  const renderShare = (outcome) => h(`i.${outcome}`, { style: `width: ${getPercent(outcome)}%` });
  return [
    renderHeading(title, row.basis === "model" ? "Model" : "Market", match),
    h(
      ".names",
      SIDES.map((side) => h(`span.fit.${side}`, match[side].name)),
    ),
    h(".outcomes", outcomes.map(renderOutcome)),
    h(".shares", outcomes.map(renderShare)),
    h(
      ".entropy",
      h("span", "Uncertainty"),
      h(".gauge", h("i", { style: `width: ${(100 * row.entropy) / maxEntropy}%` })),
      h("b", `${row.entropy.toFixed(2)} bits`),
    ),
  ];
}
