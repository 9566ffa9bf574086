// The season forecast: each team's probability of each prize, round and final position.

import { h } from "../../shared/hyperscript.js";
import { formatGroupName, groupConsecutive } from "../../shared/football.js";
import { formatDecimal } from "../format.js";
import { renderCard, renderDataTable, renderTag, renderTeamLink } from "../widgets.js";
import {
  getPrizeLabel,
  renderPositionCell,
  renderPrizeCell,
  roundPositionPercentages,
} from "./probabilities.js";

const CERTAINTY_NOTE = "Certain, and – for out of reach, are by arithmetic alone.";

export const renderForecastTags = ({ provisional, basis }) => [
  renderTag("Model"),
  provisional && renderTag("Provisional", "warning"),
  basis.assumed &&
    renderTag("Rules assumed", "", "The usual rules, not known to be this competition's"),
];

const isUndecided = (team, { name }) => !(name in team.certain);

/** Omits rounds whose teams are all decided, as the bracket already shows them. */
function buildPrizeColumns(forecast) {
  const isDecidedRound = (prize) =>
    ["round", "next_stage"].includes(prize.kind) &&
    !forecast.teams.some((team) => isUndecided(team, prize));
  return forecast.prizes
    .filter((prize) => !isDecidedRound(prize))
    .map((prize) => [
      h("span", getPrizeLabel(prize)),
      (team) => renderPrizeCell(forecast, team, prize),
      "prize",
    ]);
}

const buildTeamColumn = ({ competition }, heading = "Team") => [
  heading,
  (row) => renderTeamLink(competition, row.team),
  "text",
];
const POINTS_COLUMN = ["Pts", (row) => h("b", formatDecimal(row.points, 0))];
const RANGE_COLUMN = ["Range", (row) => [...new Set(row.points_range)].join("–"), "range"];
const getRowAttributes = (row) => ({ key: row.team });

export function renderPrizesCard(forecast, width) {
  const description = `Expected points, with the range of nine runs in ten. ${CERTAINTY_NOTE} ${forecast.basis.words}`;
  const columns = [
    buildTeamColumn(forecast),
    POINTS_COLUMN,
    RANGE_COLUMN,
    ...buildPrizeColumns(forecast),
  ];
  const tags = renderForecastTags(forecast);
  return renderCard(
    { title: "How it will end", description, data: forecast, tags, width, kind: "prizes" },
    ({ teams }) => renderDataTable(columns, teams, getRowAttributes),
  );
}

/**
 * For groups and cups: lists the teams not yet eliminated, by descending probability of winning.
 */
export function renderRoundsCard(forecast, width) {
  const { prizes, teams, basis } = forecast;
  const finalPrize = prizes.findLast(({ places }) => !places);
  const sortPrizes = finalPrize ? prizes.toReversed() : prizes;
  const compareByProbability = (a, b) =>
    sortPrizes.map(({ name }) => b.prizes[name] - a.prizes[name]).find(Boolean) ?? 0;
  const rows = teams
    .filter((team) => team.certain[finalPrize?.name] !== false)
    .sort(compareByProbability);
  const description = `${rows.length < teams.length ? "Teams that are out are not listed. " : ""}${CERTAINTY_NOTE} ${basis.words}`;
  const title = finalPrize ? "Chance to reach each round" : "How it will end";
  const columns = [buildTeamColumn(forecast), ...buildPrizeColumns(forecast)];
  const tags = renderForecastTags(forecast);
  return renderCard({ title, description, data: forecast, tags, width, kind: "prizes" }, () =>
    h(".scroll", { tabindex: 0 }, renderDataTable(columns, rows, getRowAttributes)),
  );
}

export function renderPositionsCard(forecast, width) {
  const groups = groupConsecutive(
    forecast.teams.filter((team) => team.positions.length),
    (team) => team.group,
  );
  const isGrouped = groups.length > 1;
  const renderGrid = (teams) => {
    const { group, positions } = teams[0];
    const percentsByTeam = new Map(
      teams.map((row) => [row, roundPositionPercentages(forecast, row)]),
    );
    const positionColumns = positions.map((_, i) => [
      h("span", i + 1),
      (row) => renderPositionCell(row, i + 1, percentsByTeam.get(row)[i]),
      "position-cell",
    ]);
    const teamColumn = buildTeamColumn(forecast, group ? formatGroupName(group) : "Team");
    const table = renderDataTable(
      [teamColumn, ...(isGrouped ? [POINTS_COLUMN] : []), ...positionColumns],
      teams,
      getRowAttributes,
    );
    return h(".position-grid", { class: positionColumns.length > 12 && "many" }, table);
  };
  const description = `The chance of each final place, in percent${isGrouped ? ", beside the expected points" : ""}. An empty cell is under 1%, and a place with no cell is out of reach.`;
  const data = forecast.teams.map(({ team, group, positions }) => ({ team, group, positions }));
  return renderCard(
    { title: "Final places", description, data, tags: renderTag("Model"), width },
    () => (isGrouped ? h(".groups", groups.map(renderGrid)) : groups.map(renderGrid)),
  );
}
