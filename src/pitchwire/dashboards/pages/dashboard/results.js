// Cards computed from results alone, for matches and teams without actions.

import { h } from "../shared/hyperscript.js";
import { SIDES, formatSigned } from "../shared/football.js";
import { channelClient, listFixtures } from "./store.js";
import { getPrizeLabel, renderPrizeCell } from "./forecast/probabilities.js";
import { renderForecastTags } from "./forecast/outcomes.js";
import { renderZonedTables } from "./league/zones.js";
import { renderFixtureList } from "./scoreboard.js";
import { renderCard, renderDataTable, renderTag, renderTeamLink } from "./widgets.js";

const FORM_MATCH_COUNT = 5;
const MAX_ROWS = 7;
const MAX_SCORERS = 8;

export const listTeamMatches = (competition, team) =>
  listFixtures(competition)?.filter(({ home, away }) => home === team || away === team);

/** Renders the last results of `side` before the match `summary`. */
export function renderFormCard(summary, side) {
  const data = listTeamMatches(summary.competition, summary[side])
    ?.filter((other) => other.status === "finished")
    .filter((other) => Date.parse(other.kickoff) < Date.parse(summary.kickoff))
    .slice(-FORM_MATCH_COUNT)
    .reverse();
  const description = "Its last results before this match, the latest first.";
  return renderCard({ title: `Form: ${summary[side]}`, description, data }, renderFixtureList);
}

export function renderUpcomingCard(competition, team, width) {
  const data = listTeamMatches(competition, team)
    ?.filter(({ status }) => status === "scheduled")
    .slice(0, MAX_ROWS);
  return renderCard(
    { title: "To come", description: "Times are local.", data, width },
    renderFixtureList,
  );
}

export function renderTableExcerptCard(competition, team, width) {
  const table = channelClient.getView("league", competition, "table");
  const teamRow = table?.rows.find((row) => row.team === team);
  if (!teamRow) return null;
  const rows = table.rows.filter(
    ({ stage, group }) => stage === teamRow.stage && group === teamRow.group,
  );
  const startIndex = Math.min(rows.indexOf(teamRow) - (MAX_ROWS - 1) / 2, rows.length - MAX_ROWS);
  const data = rows.slice(Math.max(startIndex, 0)).slice(0, MAX_ROWS);
  const renderTeamName = (row) =>
    row === teamRow ? h("b", team) : renderTeamLink(competition, row.team);
  const columns = [
    ["P", (row) => row.played],
    ["GD", (row) => formatSigned(row.goal_difference)],
    ["Pts", (row) => h("b", row.points)],
  ];
  const tags = table.provisional && renderTag("Provisional");
  return renderCard(
    { title: "Table", description: "With matches in play counted.", data, tags, width },
    () => renderZonedTables(table, data, renderTeamName, columns),
  );
}

export function renderTeamForecastCard(competition, team, width) {
  const forecast = channelClient.getView("league", competition, "forecast");
  const data =
    forecast?.basis && !forecast.finished && forecast.teams.find((row) => row.team === team);
  if (!data || !forecast.prizes.length) return null;
  const columns = [
    ["Outcome", getPrizeLabel, "text"],
    ["Chance", (prize) => renderPrizeCell(forecast, data, prize), "prize"],
  ];
  const description = forecast.basis.words;
  const tags = renderForecastTags(forecast);
  return renderCard(
    { title: "How it will end", description, data, tags, width, kind: "prizes" },
    () => renderDataTable(columns, forecast.prizes),
  );
}

export function renderScorersCard(competition, team, width) {
  const goals = (listTeamMatches(competition, team) ?? [])
    .filter(({ status }) => status !== "abandoned" && status !== "closed")
    .flatMap((summary) => {
      const teamSide = SIDES.find((side) => summary[side] === team);
      return summary.incidents.filter(
        (incident) => incident.kind === "goal" && incident.side === teamSide && !incident.own_goal,
      );
    });
  const attributedGoals = goals.filter((goal) => goal.player);
  const data = [...Map.groupBy(attributedGoals, (goal) => goal.player_id ?? goal.player).values()]
    .map((playerGoals) => ({ player: playerGoals.at(-1).player, goals: playerGoals.length }))
    .sort((a, b) => b.goals - a.goals)
    .slice(0, MAX_SCORERS);
  const description = `The source names the scorer of ${attributedGoals.length} of ${goals.length} goals.`;
  const columns = [
    ["Player", (row) => row.player, "text"],
    ["Goals", (row) => h("b", row.goals)],
  ];
  return renderCard({ title: "Scorers", description, data, width }, () =>
    renderDataTable(columns, data),
  );
}
