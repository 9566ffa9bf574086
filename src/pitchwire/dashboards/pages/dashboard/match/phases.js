// The pitch with the live or the selected phase, and the list of phases.

import { h } from "../../shared/hyperscript.js";
import {
  SIDES,
  formatClock,
  formatCount,
  isGoal,
  isOwnGoal,
  formatIdentifier,
} from "../../shared/football.js";
import { renderPhaseMarks, renderPitch } from "../../shared/pitch.js";
import { useRef } from "../../vendor/preact/hooks.js";
import { createElement } from "../../vendor/preact/preact.js";
import { updateQueryParams, getQueryParam } from "../router.js";
import { formatDecimal, isMissingResult } from "../format.js";
import { renderCard, createQueryChoice, renderSwatch, renderTag, renderXgTag } from "../widgets.js";
import { playPhase } from "./video.js";

const PAGE_SIZE = 60;
/** The phase log rounds its times. */
const TIME_TOLERANCE_SECONDS = 0.1;
const FILTERS = { all: "All", shots: "Shots" };
const hasShot = ({ outcome }) => outcome === "shot" || outcome === "goal";
export const PHASE_CRITERIA_NOTE =
  "Every shot, goal and set piece, and every run of three actions or more.";
const ACTION_LABELS = {
  shot_penalty: "Penalty",
  shot_freekick: "Direct free kick",
  freekick_short: "Short free kick",
  freekick_crossed: "Crossed free kick",
  corner_short: "Short corner",
  corner_crossed: "Corner",
  goalkick: "Goal kick",
  throw_in: "Throw-in",
  take_on: "Take-on",
  keeper_claim: "Claim",
  keeper_pick_up: "Pick-up",
};
const rowCache = new WeakMap();

/**
 * Converts the columnar `log` to rows, latest first. The result is cached for each `log` object.
 */
export function getPhaseRows(log) {
  if (!log) return log;
  if (!rowCache.has(log)) {
    const columns = Object.entries(log).filter(([, values]) => Array.isArray(values));
    const buildRow = (_, i) =>
      Object.fromEntries(columns.map(([name, values]) => [name, values[i]]));
    rowCache.set(log, log.number.map(buildRow).reverse());
  }
  return rowCache.get(log);
}

/** Returns the phase in the URL. A finished match defaults to its last goal or shot. */
export function getSelectedPhase({ phases, summary }) {
  const rows = getPhaseRows(phases) ?? [];
  const requested = rows.find((row) => String(row.number) === getQueryParam("phase"));
  if (requested || summary.status !== "finished") return requested;
  return rows.find((row) => row.outcome === "goal") ?? rows.find(hasShot);
}

/** Selects the phase `row`, and plays it if a video is open. */
export function selectPhase(summary, row) {
  updateQueryParams({ phase: String(row.number) });
  playPhase(summary, row);
}

/** If a video is open, plays a goal's phase, or the moment of an incident that ends no phase. */
export function playIncident({ summary, phases }, { period, seconds }) {
  const phase = getPhaseRows(phases)?.find(
    (row) =>
      row.outcome === "goal" &&
      row.period === period &&
      Math.abs(row.end - seconds) < TIME_TOLERANCE_SECONDS,
  );
  playPhase(summary, phase ?? { period, start: seconds, end: seconds });
}

function getTacticName({ tactics }, { side, tactic }) {
  // A catalogue of conceded tactics lists a phase under the defending side.
  const catalogueSide = tactics?.catalogue.conceded ? SIDES.find((other) => other !== side) : side;
  return tactics?.[catalogueSide]?.tactics.find(({ rank }) => rank === tactic)?.name;
}

function fetchPhase({ summary: { competition, match }, fetchPast }, { number, period, end }) {
  const query = { competition, match, period, seconds: end, number };
  const { data, current, error } = fetchPast("/api/phase", query);
  if (error) return null;
  return current || data?.number === number ? data : undefined;
}

/** Renders the phase before `phase` if it was shown here, as possession changes too fast to read. */
function PreviousPhase({ match: { summary, past }, phase }) {
  const history = useRef({ latest: null, previous: null });
  const { latest } = history.current;
  let { previous } = history.current;
  const isContinuation = !past && latest?.match === summary.match && latest.number <= phase.number;
  if (!isContinuation) previous = null;
  else if (latest.number < phase.number && latest.length > 1) previous = latest;
  history.current = { latest: { ...phase, match: summary.match }, previous };
  return previous && renderPhaseMarks(previous.path, previous.side);
}

function formatAction(action) {
  if (isOwnGoal(action)) return "Own goal";
  const name = ACTION_LABELS[action.type] ?? formatIdentifier(action.type);
  if (!isGoal(action)) return name;
  return action.type === "shot" ? "Goal" : `${name} scored`;
}

function formatPitchTitle({ past, summary }, row) {
  if (row) return `Phase at ${row.minute}′`;
  if (past) return "Phase at this moment";
  return isMissingResult(summary) ? "Last known phase" : "Live phase";
}

export function renderPitchCard(match) {
  const row = getSelectedPhase(match);
  const data = row ? fetchPhase(match, row) : match.live && match.live.phase;
  const title = formatPitchTitle(match, row);
  const tools =
    getQueryParam("phase") &&
    h("button", { onclick: () => updateQueryParams({ phase: null }) }, "Clear");
  const tags = row && getTacticName(match, row) && renderTag(getTacticName(match, row), "accent");
  const description =
    "One team's unbroken run of actions. Home attacks to the right; dotted lines are carries.";
  const emptyText = row
    ? "This phase could not be fetched."
    : "No action has come in for this match.";
  return renderCard(
    { title, description, data, emptyText, tools, tags, width: 6, kind: "phase-card" },
    (phase) => {
      const action = phase.path.at(-1);
      const labels = [
        formatClock(phase.period, phase.start),
        formatCount(phase.length, "action"),
        [formatAction(action), action.player].filter(Boolean).join(" by "),
      ];
      return [
        renderPitch(
          title,
          h("g.before", !row && createElement(PreviousPhase, { match, phase })),
          renderPhaseMarks(phase.path, phase.side),
        ),
        h(
          "p.caption",
          renderSwatch(phase.side),
          h("b.name", match.summary[phase.side]),
          h("span.name", labels.join(" · ")),
        ),
      ];
    },
  );
}

function formatOutcome({ outcome, period, end }, { incidents }) {
  const isEndingOwnGoal = (item) =>
    item.own_goal &&
    item.period === period &&
    Math.abs(item.seconds - end) < TIME_TOLERANCE_SECONDS;
  if (outcome === "goal" && incidents.some(isEndingOwnGoal)) return "Own goal";
  return outcome === "lost" ? "Ball lost" : formatIdentifier(outcome);
}

export function renderPhasesCard(match) {
  const [filter, tools] = createQueryChoice("phases", "Phases to list", FILTERS);
  const rows = getPhaseRows(match.phases);
  const data = rows && rows.filter((row) => filter === "all" || hasShot(row));
  const count = Number(getQueryParam("listed")) || PAGE_SIZE;
  const selected = getSelectedPhase(match);
  const renderItem = (row) => {
    const outcome = formatOutcome(row, match.summary);
    const detail =
      getTacticName(match, row) ??
      `${formatIdentifier(row.start_kind)} · ${formatCount(row.actions, "action")}`;
    return h(
      "li",
      { key: row.number },
      h(
        "button",
        {
          "aria-pressed": String(row === selected),
          title: match.summary[row.side],
          onclick: () => selectPhase(match.summary, row),
        },
        renderSwatch(row.side),
        h("span.minute", `${row.minute}′`),
        h(
          "span.description",
          h(
            "b",
            { class: row.outcome },
            outcome,
            row.shots > 0 && h("span.xg", `${formatDecimal(row.xg)} xG`),
          ),
          h("span", detail),
        ),
      ),
    );
  };
  const description = `${PHASE_CRITERIA_NOTE} The latest is first.`;
  return renderCard(
    {
      title: "Phases",
      description,
      data,
      tools,
      tags: renderXgTag(match.phases),
      emptyText: "There has been no such phase yet.",
      width: 3,
      kind: "fill-height",
    },
    () =>
      h(
        "ol.phases.scroll",
        data.slice(0, count).map(renderItem),
        data.length > count &&
          h(
            "li",
            h(
              "button.earlier",
              { onclick: () => updateQueryParams({ listed: count + PAGE_SIZE }) },
              "Earlier phases",
            ),
          ),
      ),
  );
}
