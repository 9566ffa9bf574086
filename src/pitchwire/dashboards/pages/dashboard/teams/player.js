// The player page: a player's style, and the most similar players.

import { h } from "../../shared/hyperscript.js";
import { updateQueryParams, buildHref, getQueryParam } from "../router.js";
import { channelClient } from "../store.js";
import { formatCompetitionName, formatDecimal } from "../format.js";
import { formatPlayerName, renderPlayerLink } from "../players.js";
import { renderStyleMap } from "../style-map.js";
import {
  renderCard,
  renderCompetitionPage,
  renderDataTable,
  renderEmpty,
  renderMetricList,
  renderLoading,
  renderPageHead,
  renderSelect,
  renderSimulatedTag,
} from "../widgets.js";
import { renderPercentilesCard } from "./statistics.js";
import { renderComparisonCards, computePrototypeCounts } from "./compare.js";

const MAX_PROTOTYPES = 8;

export function renderPlayerPage(name, team = "", player = "", id = "") {
  return renderCompetitionPage("matchday", name, (current) => {
    const { competition, teams } = current;
    if (!teams.includes(team))
      return {
        title: "Player",
        content: renderEmpty("There is no such team in this competition."),
      };
    const players = getSquad(competition, team);
    const candidates = findPlayers(players ?? [], player, id);
    const selected = candidates.length === 1 && candidates[0];
    const title = selected ? formatPlayerName(players, selected) : player;
    const clubs = (selected ? selected.teams : [team]).map((club) => [
      h("a", { href: buildHref(["team", competition, club]) }, club),
      " · ",
    ]);
    const head = renderPageHead(
      [title, renderSimulatedTag(current)],
      [clubs, formatCompetitionName(current)],
    );
    if (!players) return { title, content: [head, renderLoading()] };
    if (!selected)
      return {
        title,
        content: [head, renderDisambiguation(competition, team, player, candidates)],
      };
    const totals = renderMetricList([
      ["Matches", selected.matches],
      ["Minutes", selected.minutes],
      ["Actions per 90", formatDecimal(selected.actions_per_90, 0)],
    ]);
    const cards = [
      renderPercentilesCard(competition, team, selected),
      renderStyleCard(selected),
      h(".stack.w4", totals, renderSimilarPlayersCard(competition, selected)),
      renderComparison(current, team, selected),
    ];
    return { title, content: [head, h(".grid", cards)] };
  });
}

/** Returns undefined while loading. */
function getSquad(competition, team) {
  const style = channelClient.getView("team", competition, team, "style");
  return style === null ? [] : style?.players;
}

/** Matches by `id` if given. Otherwise matches by `name`, preferring players without an id. */
function findPlayers(players, name, id) {
  if (id) return players.filter((player) => player.player_id === id);
  const namesakes = players.filter((player) => player.player === name);
  const withoutId = namesakes.filter((player) => !player.player_id);
  return withoutId.length ? withoutId : namesakes;
}

function renderDisambiguation(competition, team, name, namesakes) {
  if (!namesakes.length)
    return renderEmpty(`Nobody called “${name}” has played for ${team} in a finished match.`);
  const choices = namesakes.map((player) =>
    h(
      "li",
      renderPlayerLink(competition, { ...player, team }, namesakes),
      `, ${player.minutes} minutes`,
    ),
  );
  return h(
    ".card",
    h("p", `${team} have more than one player of this name. Choose one:`),
    h("ul", choices),
  );
}

const getPlayerStyle = (player) => ({ profile: player.profile, actions: player.actions_per_90 });

function renderStyleCard(player) {
  const data = computePrototypeCounts(getPlayerStyle(player))?.sort((a, b) => b.count - a.count);
  const description = "The player's commonest kinds of action, per 90 minutes.";
  return renderCard({ title: "Style", description, data, width: 8 }, () =>
    renderStyleMap({ more: data.slice(0, MAX_PROTOTYPES), less: [] }, ["Most often"]),
  );
}

function renderSimilarPlayersCard(competition, { nearest }) {
  const columns = [
    ["Player", (row) => renderPlayerLink(competition, row, nearest), "text"],
    ["Team", (row) => row.team, "text"],
    ["Score", (row) => formatDecimal(row.score)],
  ];
  const description = "By where players act and where they aim. A higher score is more alike.";
  return renderCard(
    {
      title: "Most alike",
      description,
      data: nearest,
      emptyText: "There are too few actions to say yet.",
      width: 4,
    },
    (rows) => renderDataTable(columns, rows),
  );
}

function renderComparison({ competition, teams }, subjectTeam, subject) {
  const [mostSimilar] = subject.nearest;
  const team = getQueryParam("team", [mostSimilar?.team, subjectTeam, ...teams].filter(Boolean));
  const getPlayerKey = (player) => player.player_id ?? player.player;
  const players = getSquad(competition, team);
  const others = (players ?? []).filter(
    (player) =>
      player !== subject && !(subject.player_id && getPlayerKey(player) === getPlayerKey(subject)),
  );
  const requestedKey =
    getQueryParam("versus") ?? (team === mostSimilar?.team ? getPlayerKey(mostSimilar) : null);
  const other =
    others.find((player) => getPlayerKey(player) === requestedKey) ??
    others.find((player) => player.player === requestedKey) ??
    others[0];
  const tools = [
    renderSelect(
      "Their team",
      teams.map((club) => [club, club]),
      team,
      (club) => updateQueryParams({ team: club, versus: null }),
    ),
    renderSelect(
      "Compare with",
      others.map((player) => [getPlayerKey(player), formatPlayerName(players, player)]),
      other && getPlayerKey(other),
      (versus) => updateQueryParams({ team, versus }),
    ),
  ];
  const formatName = (player, club) =>
    team !== subjectTeam && subject.player === other?.player
      ? `${player.player} (${club})`
      : formatPlayerName([subject, other ?? {}], player);
  const first = { name: formatName(subject, subjectTeam), ...getPlayerStyle(subject) };
  const second = other
    ? { name: formatName(other, team), ...getPlayerStyle(other) }
    : players && null;
  return renderComparisonCards([first, second], "90 minutes", tools);
}
