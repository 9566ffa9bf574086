// The match page's scoreboard, and the slider that selects an as-of time.

import { h } from "../../shared/hyperscript.js";
import {
  SHOOTOUT,
  SIDES,
  describeTieObjective,
  formatClock,
  formatIdentifier,
} from "../../shared/football.js";
import { renderValueField } from "../field.js";
import { updateQueryParams, buildHref } from "../router.js";
import { renderClockTag, renderScoreTag, getCurrentSeconds } from "../clock.js";
import { renderCorrectionTags } from "../corrections.js";
import {
  formatCompetitionName,
  formatDate,
  isInPlay,
  isMissingResult,
  formatMatchContext,
  formatRoundName,
  formatScore,
  formatMatchStatus,
  formatTieScores,
} from "../format.js";
import { getReplayState } from "../replay-bar.js";
import { renderFeedAge, buildMatchHref, renderSkipButton } from "../scoreboard.js";
import { renderSimulatedTag, renderSwatch, renderTag } from "../widgets.js";
import {
  toElapsedMinutes,
  hasUntimedGoals,
  seekToElapsed,
  buildMatchAxis,
  sumPlayedMinutes,
} from "./match-time.js";
import { playIncident } from "./phases.js";

const SOURCE_NAMES = {
  actions: "the events",
  goals: "the list of goals",
  running_score: "the running score",
  result: "the result",
};

export function renderMatchHeader(match, competition) {
  const { summary, present } = match;
  const labels = [
    competition && formatCompetitionName(competition),
    formatRoundName(summary),
    formatMatchContext(summary),
    summary.tie?.away_goals && "Away goals count",
    formatDate(summary.kickoff),
    summary.source,
  ];
  const [home, away] = SIDES.map((side) => renderTeam(match, side));
  return h(
    "section.hero",
    { class: isMissingResult(summary) && "no-result" },
    h("h1.visually-hidden", `${summary.home} v ${summary.away}`),
    h(
      ".metadata",
      h("span", labels.filter(Boolean).join(" · ")),
      renderSimulatedTag(summary),
      renderStatusTags(match),
      renderFeedAge(present.summary),
    ),
    h(
      ".scoreboard",
      home,
      h(".centre", h("b.score", formatScore(summary)), renderClock(match)),
      away,
    ),
    renderTieSummary(summary),
    isMissingResult(summary) &&
      h("p.score-note", "The feed stopped. This is the last known score, and counts in no table."),
    renderSourceScores(summary),
    sumPlayedMinutes(present.summary.periods) > 0 &&
      !hasUntimedGoals(present.summary) &&
      renderSlider(match),
  );
}

function renderStatusTags({ summary, corrections, past }) {
  return [
    summary.awarded && renderTag("Awarded"),
    !past && renderClockTag(summary),
    renderScoreTag(summary),
    summary.scores_differ &&
      !summary.sources?.length &&
      renderTag(formatOtherScore(summary), "warning"),
    renderCorrectionTags(corrections, summary),
  ];
}

const formatOtherScore = ({ by_hand: isManual, official, counted }) =>
  isManual ? `The feed has ${official.join("–")}` : `The events add up to ${counted.join("–")}`;

function renderSourceScores({ sources }) {
  if (!sources?.length) return null;
  const scores = sources.map(({ source, score }, index) => [
    index > 0 && ", ",
    h("b", score.join("–")),
    ` by ${SOURCE_NAMES[source]}`,
  ]);
  return h("p.score-note", "Not every source has this score: ", scores, ".");
}

function renderTeam({ summary, present }, side) {
  const incidents = summary.incidents.filter(
    (item) => item.side === side && item.kind !== "yellow_card",
  );
  const getLinkAttributes = ({ timed, period, seconds }) =>
    timed
      ? {
          href: buildMatchHref(summary, { at: `${period}:${seconds}` }),
          title: "Look back to it",
          onclick: () => playIncident(present, { period, seconds }),
        }
      : { title: "The source gives no minute" };
  const renderIncident = ({ kind, player, minute, penalty, own_goal: isOwnGoal, bench, ...item }) =>
    h(
      "li",
      h(
        "a",
        getLinkAttributes(item),
        kind === "red_card" &&
          h("i.booking.red_card", { title: "Red card", class: bench && "bench" }),
        player ?? formatIdentifier(kind),
        item.timed && h("b", ` ${minute}′`),
        penalty && " (pen)",
        isOwnGoal && " (og)",
        bench && " (off the pitch)",
        item.by_hand && " (by hand)",
      ),
    );
  return h(
    `.side.${side}`,
    h(
      "a",
      { href: buildHref(["team", summary.competition, summary[side]]) },
      h("span.name", summary[side]),
      renderSwatch(side),
    ),
    h("ul", incidents.map(renderIncident)),
  );
}

function renderClock({ summary, live, past }) {
  const isRunning = summary.status === "live" && live?.period > 0 && live.period < SHOOTOUT;
  const state = past ? "past" : summary.status;
  const seconds = isRunning && (past ? live.seconds : getCurrentSeconds(summary, live));
  const estimatePrefix = !past && summary.clock === "estimate" && "≈";
  return [
    h(
      "span.stage",
      { class: state },
      isRunning
        ? [estimatePrefix, formatClock(live.period, seconds), live.added ? ` +${live.added}` : ""]
        : formatMatchStatus(summary),
    ),
    summary.status === "scheduled" &&
      getReplayState()?.finished === false &&
      renderSkipButton(summary),
  ];
}

function renderTieSummary(summary) {
  const scores = formatTieScores(summary);
  const through = summary.tie?.through;
  const winner = through && h("b", `${summary[through]} ${describeTieObjective(summary.stage)}`);
  return (scores || winner) && h("p.tie-summary", h("span", scores), winner);
}

function getSliderLabel(summary, moment, past) {
  if (past?.error) return "Could not look back";
  if (past) return past.current ? "Look back" : "Rewinding…";
  return moment && isInPlay(summary)
    ? `Waiting for ${formatClock(moment.period, moment.seconds)}`
    : "Look back";
}

function getPresentLabel(summary) {
  if (isInPlay(summary)) return "Back to live";
  return isMissingResult(summary) ? "Last known" : "Full time";
}

function renderSlider({ present: { summary }, moment, past }) {
  const { periods } = summary;
  const axis = buildMatchAxis(summary);
  const latest = sumPlayedMinutes(periods);
  const value = moment ? Math.min(toElapsedMinutes(periods, moment), latest) : latest;
  const getOffsetStyle = (elapsed) => `left: ${(100 * elapsed) / axis.max}%`;
  const showPresent = () => updateQueryParams({ at: null, phase: null });
  const handleInput = ({ target }) =>
    target.value >= Math.ceil(latest)
      ? showPresent()
      : seekToElapsed(periods, Number(target.value));
  const inputAttributes = {
    type: "range",
    "aria-label": "Look back",
    min: 0,
    max: Math.ceil(latest),
    value: moment ? Math.round(value) : Math.ceil(latest),
    oninput: handleInput,
  };
  const goals = summary.incidents.filter((item) => item.kind === "goal" && item.timed);
  return h(
    ".slider",
    h("span.caption", { role: "status" }, getSliderLabel(summary, moment, past)),
    h(
      ".track",
      h("i.played", { style: `width: ${(100 * value) / axis.max}%` }),
      axis.ticks.map(([elapsed, text]) => h("span.tick", { style: getOffsetStyle(elapsed) }, text)),
      goals.map((goal) => h(`i.goal.${goal.side}`, { style: getOffsetStyle(goal.elapsed) })),
      renderValueField("input", {
        ...inputAttributes,
        style: `width: calc(${(100 * Math.ceil(latest)) / axis.max}% + 16px)`,
      }),
    ),
    h("button", { onclick: showPresent, disabled: !moment }, getPresentLabel(summary)),
  );
}
