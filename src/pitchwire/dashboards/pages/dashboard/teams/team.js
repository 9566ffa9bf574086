// The team page: its season's statistics, style, tactics and players.

import { h } from "../../shared/hyperscript.js";
import { updateQueryParams, openRoute, getQueryParam } from "../router.js";
import { renderAttribution } from "../attribution.js";
import { channelClient, listFixtures } from "../store.js";
import { formatCompetitionName, formatDecimal } from "../format.js";
import {
  listTeamMatches,
  renderTableExcerptCard,
  renderTeamForecastCard,
  renderScorersCard,
  renderUpcomingCard,
} from "../results.js";
import { renderFixtureList } from "../scoreboard.js";
import { renderStyleMap } from "../style-map.js";
import {
  renderCard,
  createQueryChoice,
  renderCompetitionPage,
  renderEmpty,
  renderMetricList,
  renderPageHead,
  renderReportButton,
  renderSelect,
  renderSimulatedTag,
} from "../widgets.js";
import { NO_STYLE_MESSAGE, renderComparisonCards } from "./compare.js";
import { listStandingMetrics } from "./progress.js";
import { renderNumbersCard, renderPlayersCard } from "./statistics.js";
import {
  adaptFiltersToRival,
  getMatchFilters,
  renderSelectionBar,
  getTeamViews,
} from "./selection.js";
import { renderPhasesCard, renderTacticsCards } from "./tactics.js";

export function renderTeamPage(name, teamName) {
  return renderCompetitionPage("team", name, (current, picker) => {
    const { competition, teams } = current;
    const team = teamName ?? teams[0];
    if (!teams.includes(team))
      return { title: "Team", content: renderEmpty("There is no such team in this competition.") };
    const filters = getMatchFilters();
    const opponents = teams.filter((other) => other !== team);
    const views = getTeamViews(competition, team, filters);
    const { style, numbers, tactics, matches, error, isStale } = views;
    const teamPicker = renderSelect(
      "Team",
      teams.map((other) => [other, other]),
      team,
      (other) => openRoute("team", competition, other),
    );
    const emptyText = error?.status === 404 ? "No play fits this selection." : error?.message;
    const renderFallbackCards = () =>
      filters
        ? [
            h(".card.w8", renderEmpty(emptyText ?? NO_STYLE_MESSAGE)),
            renderMatchesCard(competition, team),
          ]
        : renderResultCards(competition, team);
    const cards =
      style === null
        ? renderFallbackCards()
        : [
            [renderNumbersCard(numbers), renderMatchesCard(competition, team, matches)],
            renderSignatureCards(style),
            renderTacticsCards(competition, tactics),
            renderPlayersCard(competition, numbers),
            renderComparison(current, team, style, filters),
            renderPhasesCard(tactics),
          ];
    const versus = opponents.find((other) => other === getQueryParam("versus"));
    const scoutButton = renderReportButton(
      versus ? `Scout them for ${versus}` : "Scouting report",
      "scout",
      { competition, team, ...(versus && { versus }), ...filters },
    );
    const head = renderPageHead(
      [team, renderSimulatedTag(current)],
      formatCompetitionName(current),
      !error && current.matches.finished > 0 && scoutButton,
      teamPicker,
      picker,
    );
    return {
      title: team,
      content: [
        head,
        renderKeyMetrics(competition, team),
        (filters || style !== null) && renderSelectionBar(opponents, numbers),
        h(".grid", { "aria-busy": isStale && "true" }, cards),
        style === null && !filters && h("p.footnote", NO_STYLE_MESSAGE),
        renderAttribution(listFixtures(competition)),
      ],
      isStale,
    };
  });
}

function renderResultCards(competition, team) {
  const cards = [
    renderUpcomingCard,
    renderTableExcerptCard,
    renderTeamForecastCard,
    renderScorersCard,
  ];
  return h(
    ".even",
    renderMatchesCard(competition, team),
    cards.map((renderTeamCard) => renderTeamCard(competition, team)),
  );
}

function renderKeyMetrics(competition, team) {
  const getLeagueView = (name) => channelClient.getView("league", competition, name);
  const style = channelClient.getView("team", competition, team, "style");
  const tactics = channelClient.getView("team", competition, team, "tactics");
  const entropy = getLeagueView("predictability")?.teams.find((row) => row.team === team)?.entropy;
  const matches = listTeamMatches(competition, team);
  const standingMetrics = matches
    ? listStandingMetrics(team, getLeagueView("table"), getLeagueView("bracket"), matches)
    : [];
  const metrics = [
    ...standingMetrics,
    ["Actions a match", formatDecimal(style?.actions_per_match, 0)],
    ["Actions a phase", formatDecimal(style && tactics?.actions, 1)],
    ["Market entropy, bits", formatDecimal(entropy)],
  ].filter(([, value]) => value !== "–");
  return metrics.length > 0 && renderMetricList(metrics);
}

const selectTopDifferences = ({ more, less }) => ({
  more: more.slice(0, 3),
  less: less.slice(0, 3),
});

function renderSignatureCards(style) {
  const model = style ? ` Model fitted on ${style.model.fitted_on}.` : "";
  return [
    renderCard(
      {
        title: "Style",
        description: `Actions per match: this team v the league's average team.${model}`,
        data: style && style.signature,
        emptyText: NO_STYLE_MESSAGE,
      },
      (data) =>
        renderStyleMap(selectTopDifferences(data), [
          "More than the league",
          "Less than the league",
        ]),
    ),
    renderCard(
      {
        title: "Defensive style",
        description:
          "Opponents' actions per match: against this team v against the others. The pitch is the opponents' view.",
        data: style && style.defence,
        emptyText: NO_STYLE_MESSAGE,
      },
      (data) =>
        renderStyleMap(
          selectTopDifferences(data.signature),
          ["Opponents do more", "Opponents do less"],
          "away",
        ),
    ),
  ];
}

function renderComparison({ competition, teams }, team, style, filters) {
  const similarTeams = style?.nearest.map((item) => item.team) ?? [];
  const others = [
    ...similarTeams,
    ...teams.filter((other) => other !== team && !similarTeams.includes(other)),
  ];
  const other = getQueryParam("versus", others);
  const getRivalStyle = () =>
    getTeamViews(competition, other, adaptFiltersToRival(filters, team, other)).style;
  const otherStyle = style && (other ? getRivalStyle() : null);
  const options = others.map((name) => [
    name,
    similarTeams.includes(name) ? `${name} (similar)` : name,
  ]);
  const [compare, compareControl] = createQueryChoice("compare", "Style to compare", {
    own: "Own play",
    defence: "Defence",
  });
  const getProfile = ({ team: name, profile, actions_per_match: actions, defence }) =>
    compare === "own"
      ? { name, profile, actions }
      : {
          name: `${name}'s opponents`,
          profile: defence.against,
          actions: defence.actions_per_match,
        };
  return renderComparisonCards(
    [style, otherStyle].map((view) => view && getProfile(view)),
    "match",
    [
      compareControl,
      renderSelect("Compare with", options, other, (name) => updateQueryParams({ versus: name })),
    ],
  );
}

/** `selectedIds` are the filtered matches. Without them, the next fixture is listed too. */
function renderMatchesCard(competition, team, selectedIds) {
  const teamMatches = listTeamMatches(competition, team);
  const next = teamMatches?.find(({ status }) => status === "scheduled");
  const isListed = (summary) =>
    selectedIds
      ? selectedIds.includes(summary.match)
      : summary === next || summary.status !== "scheduled";
  const data = teamMatches?.filter(isListed).reverse();
  return renderCard(
    {
      title: "Matches",
      description: "The latest first.",
      data,
      emptyText: "The team has no fixture.",
      width: 4,
      kind: "fill-height",
    },
    (rows) => h(".scroll", renderFixtureList(rows)),
  );
}
