// Formats and shades forecast probabilities.

import { h } from "../../shared/hyperscript.js";
import { roundPercentages } from "../format.js";

// Round half to even, to match the text that Python formats for the graphics and the report.
const INTEGER_FORMAT = new Intl.NumberFormat("en-GB", {
  maximumFractionDigits: 0,
  roundingMode: "halfEven",
});
/** The views round each probability, so the parts of one whole do not sum to exactly 1. */
const SUM_TOLERANCE = 0.005;
const ORDINALS = new Intl.PluralRules("en-GB", { type: "ordinal" });
const ORDINAL_SUFFIXES = { one: "st", two: "nd", few: "rd", other: "th" };

export const formatOrdinal = (position) =>
  `${position}${ORDINAL_SUFFIXES[ORDINALS.select(position)]}`;

/** A view that an earlier version stored has no labels until it is recomputed. */
export const getPrizeLabel = (prize) => prize.label || prize.name;
export const getStakeLabel = (stake) => stake.prize_label || stake.prize;

/**
 * `certain` is a boolean only if the outcome is mathematically decided, and otherwise undefined.
 */
export function formatProbability(probability, certain) {
  if (certain !== undefined) return certain ? "certain" : "–";
  if (probability > 0.99) return ">99%";
  if (probability < 0.01) return "<1%";
  return `${INTEGER_FORMAT.format(probability * 100)}%`;
}

const isDistribution = (probabilities) =>
  Math.abs(probabilities.reduce((sum, probability) => sum + probability, 0) - 1) < SUM_TOLERANCE;

/** Formats `probabilities`, rounding them together if they are the parts of one whole. */
export function formatProbabilityList(probabilities) {
  const rounded = isDistribution(probabilities)
    ? roundPercentages(probabilities).map((percent) => percent / 100)
    : probabilities;
  return rounded.map((probability) => formatProbability(probability));
}

/** Formats the probability that `team`, a row of `forecast`, wins the prize `name`. */
export function formatPrizeProbability({ teams }, team, name) {
  if (name in team.certain) return formatProbability(team.prizes[name], team.certain[name]);
  return formatProbabilityList(teams.map((row) => row.prizes[name]))[teams.indexOf(team)];
}

/**
 * Returns the `positions` of `team`, a row of `forecast`, as percentages that sum to 100. First
 * place is rounded across the team's group, so that it equals the title's percentage.
 */
export function roundPositionPercentages({ teams }, team) {
  const rivals = teams.filter((row) => row.positions.length && row.group === team.group);
  const firstPlaceProbabilities = rivals.map((row) => row.positions[0]);
  if (!isDistribution(firstPlaceProbabilities)) return roundPercentages(team.positions);
  const first = roundPercentages(firstPlaceProbabilities)[rivals.indexOf(team)];
  return [first, ...roundPercentages(team.positions.slice(1), 100 - first)];
}

/** Renders `text` in the prize's colour, with an intensity proportional to `probability`. */
export function renderProbabilityCell(
  { kind, wanted: isDesirable },
  probability,
  text = formatProbability(probability),
) {
  const className = `${isDesirable ? kind : "relegation"}${probability < 0.01 ? " improbable" : ""}`;
  return h("span.chance", { class: className, style: `--chance: ${probability}` }, text);
}

/** Renders the probability that `team`, a row of `forecast`, wins `prize`. */
export const renderPrizeCell = (forecast, team, prize) =>
  renderProbabilityCell(
    prize,
    team.prizes[prize.name],
    formatPrizeProbability(forecast, team, prize.name),
  );

/**
 * Renders a team's rounded `percent` chance of finishing in `position`. The cell is blank if that
 * is 0.
 */
export function renderPositionCell({ team, possible: [best, worst] }, position, percent) {
  const certain = position < best || position > worst ? false : best === worst || undefined;
  const probability = percent / 100;
  const text = formatProbability(probability, certain);
  // Most probabilities are small, so the square root spreads them over the colour scale.
  const attributes = {
    class:
      certain === false
        ? "closed"
        : probability > 0.4 && `strong${text.length > 3 && !certain ? " long" : ""}`,
    style: `--chance: ${Math.sqrt(probability).toFixed(3)}`,
    title: `${team}, ${formatOrdinal(position)}: ${certain === false ? "out of reach" : text}`,
  };
  return h("span.cell", attributes, certain ? "✓" : percent > 0 && text.replace("%", ""));
}
