// The season forecast, conditional on each result of a match.

import { h } from "../../shared/hyperscript.js";
import { SIDES } from "../../shared/football.js";
import { channelClient } from "../store.js";
import { formatBits, formatDecimal, roundPercentages } from "../format.js";
import {
  renderCard,
  renderDataTable,
  renderSimulatedTag,
  renderSwatch,
  renderTag,
  renderTeamLink,
} from "../widgets.js";
import {
  renderProbabilityCell,
  formatProbability,
  getStakeLabel,
  formatOrdinal,
  renderPositionCell,
  renderPrizeCell,
} from "./probabilities.js";
import { renderForecastTags } from "./outcomes.js";

const MAX_PRIZES = 8;
const MAX_POSITIONS = 10;
const MIN_BITS = 0.005;

/** A match has stakes only while it is in play, or next for both its teams. */
export function getStakes({ competition, match }) {
  return channelClient
    .getView("league", competition, "stakes")
    ?.matches.find((item) => item.match === match);
}

/** Renders a tile's most affected probability, preferring one of the match's own teams. */
export function renderStakeLine(data) {
  if (!data || data.bits < MIN_BITS) return null;
  const stake =
    data.stakes.find(({ team }) => [data.home, data.away].includes(team)) ?? data.stakes[0];
  return h(
    ".tile-footer.stake",
    h("span.name", stake.team),
    h("span", "At stake ", h("b", formatDecimal(data.bits))),
    h("span.name", `${getStakeLabel(stake)} `, h("b", formatProbability(stake.now))),
  );
}

export function renderStakesCard(summary) {
  const data = getStakes(summary);
  const forecast = channelClient.getView("league", summary.competition, "forecast");
  if (!data || !forecast?.basis) return null;
  const prizes = new Map(forecast.prizes.map((prize) => [prize.name, prize]));
  const stakes = data.stakes.filter(({ prize }) => prizes.has(prize)).slice(0, MAX_PRIZES);
  const positionTables = data.sides
    .map((side, i) => renderPositionsTable(forecast, side, SIDES[i]))
    .filter(Boolean);
  if (!stakes.length && !positionTables.length) return null;
  const description = [
    stakes.length ? "The chances that the result moves most. " : "No prize hangs on the result. ",
    positionTables.length > 0 && "Places are in percent, and an empty cell is under 1%. ",
    data.results.some((_, i) => (stakes[0]?.given ?? data.sides[0].positions)[i] === null) &&
      "A result that too few runs had has no cells. ",
    !data.sides.length && "The result is that of normal time, until that ends. ",
    forecast.basis.words,
  ];
  const tags = [
    renderForecastTags(forecast),
    !summary.simulated && renderSimulatedTag(forecast),
    stakes.length > 0 &&
      renderTag(formatBits(data.bits), "", "What the result tells of all the prizes"),
  ];
  return renderCard({ title: "At stake", description, data, tags, width: 12 }, () =>
    h(
      ".stakes",
      stakes.length > 0 && h(".prizes", renderPrizesTable(forecast, stakes, prizes)),
      positionTables,
    ),
  );
}

function renderPrizesTable(forecast, stakes, prizes) {
  const renderSubject = (stake) => [
    renderTeamLink(forecast.competition, stake.team),
    h("small", getStakeLabel(stake)),
  ];
  const renderCell = (stake, probability) =>
    probability !== null && renderProbabilityCell(prizes.get(stake.prize), probability);
  const renderCurrentCell = (stake) => {
    const team = forecast.teams.find((row) => row.team === stake.team);
    return team && renderPrizeCell(forecast, team, prizes.get(stake.prize));
  };
  const results = ["Home win", "Draw", "Away win"];
  const columns = [
    ["Chance", renderSubject, "text"],
    ["Now", renderCurrentCell, "result now"],
    ...results.map((heading, i) => [
      heading,
      (stake) => renderCell(stake, stake.given[i]),
      "result",
    ]),
  ];
  return renderDataTable(columns, stakes, ({ team, prize }) => ({
    key: JSON.stringify([team, prize]),
  }));
}

/** Renders the likeliest range of positions, now and by result. Null if the position is decided. */
function renderPositionsTable({ teams }, { team, positions }, side) {
  const teamForecast = teams.find((item) => item.team === team);
  if (!teamForecast?.possible || teamForecast.possible[0] === teamForecast.possible[1]) return null;
  const percentsByResult = positions.map((shares) => shares && roundPercentages(shares));
  const [win, draw, loss] = side === "home" ? percentsByResult : percentsByResult.toReversed();
  const rows = Object.entries({
    // Rounded as the rows below are, or equal chances could differ by a point.
    Now: roundPercentages(teamForecast.positions),
    "If they win": win,
    "If they draw": draw,
    "If they lose": loss,
  });
  const getPeakPercent = (position) =>
    Math.max(...rows.map(([, percents]) => percents?.[position - 1] ?? 0));
  let [first, last] = teamForecast.possible;
  while (
    last - first > 1 &&
    (last - first >= MAX_POSITIONS || Math.min(getPeakPercent(first), getPeakPercent(last)) === 0)
  ) {
    if (getPeakPercent(first) < getPeakPercent(last)) first += 1;
    else last -= 1;
  }
  const buildColumn = (position) => [
    last - first < 8 ? formatOrdinal(position) : position, // Over eight suffixes would overlap.
    ([, percents]) =>
      percents && renderPositionCell(teamForecast, position, percents[position - 1]),
    "position-cell",
  ];
  const positionColumns = Array.from({ length: last - first + 1 }, (_, i) =>
    buildColumn(first + i),
  );
  return h(
    "div",
    h("p.caption", renderSwatch(side), h("b.name", team)),
    h(
      ".position-grid",
      renderDataTable([["Finish", ([text]) => text, "text"], ...positionColumns], rows),
    ),
  );
}
