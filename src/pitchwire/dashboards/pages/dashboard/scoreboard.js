// Match components shared by the matchday page and the match page.

import { h } from "../shared/hyperscript.js";
import { SIDES, describeTieObjective } from "../shared/football.js";
import { buildHref } from "./router.js";
import { STALE_AFTER_SECONDS } from "./clock.js";
import { getAgeSeconds, channelClient } from "./store.js";
import {
  formatProbabilities,
  formatDate,
  isInPlay,
  isMissingResult,
  formatScore,
  formatDuration,
  formatMatchStatus,
  formatTieScores,
} from "./format.js";
import { requestSkip, getReplayState } from "./replay-bar.js";
import { renderTag } from "./widgets.js";

export const isFeedStale = ({ status, clock = "feed" }, seconds) =>
  status === "live" && seconds > STALE_AFTER_SECONDS[clock];
export const OUTCOMES = ["home", "draw", "away"];

export const buildMatchHref = (summary, params) =>
  buildHref(["match", summary.competition, summary.match], params);

/** Returns the market's probabilities if there are any, and otherwise the model's. */
export function getResultOutlook(odds) {
  if (odds?.market?.probabilities) return { ...odds.market, label: "Market" };
  return odds?.model ? { ...odds.model, label: "Model" } : null;
}

/** Returns the probabilities of going through, if the match belongs to a tie. */
export function getTieOutlook(odds, summary) {
  return (
    odds?.through && {
      ...odds.through,
      label: "Model",
      objective: `To ${describeTieObjective(summary.stage)}`,
    }
  );
}

/** Returns the tie's probabilities in a deciding leg, and otherwise the result's. */
export function getMainOutlook(odds, summary) {
  const isEarlierLeg = summary.tie?.leg < summary.tie?.legs && !summary.periods[3];
  return (!isEarlierLeg && getTieOutlook(odds, summary)) || getResultOutlook(odds);
}

export function renderProbabilityBar({ probabilities, objective }) {
  const outcomes = objective ? SIDES : OUTCOMES;
  const [first, ...rest] = outcomes.map((outcome, i) =>
    h("span", h("b", formatProbabilities(probabilities)[i]), !objective && ` ${outcome}`),
  );
  return h(
    ".chances",
    h(
      ".shares",
      outcomes.map((outcome, i) =>
        h(`i.${outcome}`, { style: `flex-grow: ${probabilities[i] * 100}` }),
      ),
    ),
    h(".numbers", first, objective && h("span", objective), rest),
  );
}

export function renderFeedAge(summary) {
  if (!isInPlay(summary) || summary.clock === "hand") return null;
  // A match with prices and no events is updated only on its odds channel.
  const lastMessage = channelClient.getMessages(
    "match",
    summary.competition,
    summary.match,
    summary.minute ? "live" : "odds",
  )?.[0];
  if (!lastMessage) return null;
  if (getReplayState()?.paused) return h("span.age", "Paused");
  // Exclude the time for which the replay was paused.
  const seconds = getAgeSeconds(Math.max(lastMessage.at, getReplayState()?.playing_since ?? 0));
  return isFeedStale(summary, seconds)
    ? renderTag(`Stale: ${formatDuration(seconds)}`, "warning")
    : h("span.age", { title: "Since the last record" }, `Feed ${formatDuration(seconds)}`);
}

/** Keeps each minute's last momentum point, so that a shot adds no extra bar. */
export function sampleByMinute(timeline) {
  return [...new Map(timeline.map((point) => [`${point.period} ${point.minute}`, point])).values()];
}

export function renderAlert({ minute, headline, text }) {
  return [
    h("b", `${minute}′`),
    h("span", h("strong", headline), h("span", { title: text }, text.replace(`${headline}: `, ""))),
  ];
}

export function renderFixtureList(summaries) {
  const state = getReplayState();
  const isRepeatedDate = (i) =>
    i > 0 && formatDate(summaries[i].kickoff) === formatDate(summaries[i - 1].kickoff);
  const renderRow = (summary, i) =>
    h(
      "li",
      { key: summary.match, class: isMissingResult(summary) && "no-result" },
      h(
        "a",
        { href: buildMatchHref(summary) },
        h("span.date", { class: isRepeatedDate(i) && "repeated" }, formatDate(summary.kickoff)),
        h("span.name.first", summary.home),
        h("b.result", { class: summary.status }, formatScore(summary)),
        h("span.name", summary.away),
        h("span.stage", { class: summary.status }, formatMatchStatus(summary)),
        formatTieScores(summary) && h("span.tie-summary", formatTieScores(summary)),
      ),
      state &&
        !state.finished &&
        h("span.skip", summary.status === "scheduled" && renderSkipButton(summary)),
    );
  return h("ul.fixtures", summaries.map(renderRow));
}

export function renderSkipButton({ match, home, away, kickoff }) {
  return h(
    "button",
    {
      onclick: () => requestSkip({ match }, `${home} v ${away}`, kickoff),
      "aria-label": `Skip to ${home} v ${away}`,
    },
    "Skip to",
  );
}
