// A competition's fixtures and results, one round or stage at a time.

import { h } from "../shared/hyperscript.js";
import { formatGroupName, groupConsecutive } from "../shared/football.js";
import { updateQueryParams, getQueryParam } from "./router.js";
import { listFixtures } from "./store.js";
import { formatDate, isDated, isInPlay, formatRoundName } from "./format.js";
import { renderFixtureList } from "./scoreboard.js";
import { renderCard, renderSelect } from "./widgets.js";

/** The key includes the stage, as round numbers may restart from 1 in each. */
const getRoundKey = ({ stage, round, kickoff }) =>
  [stage, round].filter(Boolean).join(":") || formatDate(kickoff);

export function renderFixturesCard({ competition, waiting_for_fixture: unmatchedIds }, width = 5) {
  const summaries = listFixtures(competition);
  const stages = [...new Set(summaries?.map((summary) => summary.stage))];
  const rounds = [
    ...new Map(summaries?.map((summary) => [getRoundKey(summary), summary])).values(),
  ].sort((a, b) => stages.indexOf(a.stage) - stages.indexOf(b.stage) || a.round - b.round);
  const isUpcoming = ({ status, kickoff }) => status === "scheduled" && isDated(kickoff);
  const next = summaries?.find(isInPlay) ?? summaries?.find(isUpcoming) ?? summaries?.at(-1);
  const round = getQueryParam("round", [next && getRoundKey(next), ...rounds.map(getRoundKey)]);
  const tools =
    next &&
    renderSelect(
      "Round",
      rounds.map((summary) => [
        getRoundKey(summary),
        formatRoundName(summary) || formatDate(summary.kickoff),
      ]),
      round,
      (key) => updateQueryParams({ round: key }),
    );
  const description = [
    "Open any match to look back through it. Times are local.",
    unmatchedIds.length > 0 && ` Waiting for a fixture: ${unmatchedIds.join(", ")}.`,
  ];
  const data = summaries?.filter((summary) => getRoundKey(summary) === round);
  const emptyText = "No fixture is known yet.";
  return renderCard(
    {
      title: "Fixtures and results",
      description,
      data,
      emptyText,
      width,
      tools,
      kind: "fixtures-card",
    },
    renderGroupedFixtures,
  );
}

function findNextKickoff(summaries) {
  const next = summaries.find((summary) => isInPlay(summary) || summary.status === "scheduled");
  return next ? Date.parse(next.kickoff) : Infinity;
}

/** Groups are ordered by their next kick-off. */
function renderGroupedFixtures(summaries) {
  const getGroupName = ({ group }) => (group ? formatGroupName(group) : "");
  const sorted = [...summaries].sort((a, b) =>
    getGroupName(a).localeCompare(getGroupName(b), "en", { numeric: true }),
  );
  const groups = groupConsecutive(sorted, getGroupName);
  if (groups.length === 1) return renderFixtureList(summaries);
  groups.sort((a, b) => findNextKickoff(a) - findNextKickoff(b) || 0);
  return h(
    ".scroll",
    groups.map((group) => [h("h3", getGroupName(group[0])), renderFixtureList(group)]),
  );
}
