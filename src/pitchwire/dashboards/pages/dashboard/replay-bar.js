// The controls of a replay that runs inside the gateway.

import { h } from "../shared/hyperscript.js";
import { postCommand, getReplayStatus } from "./store.js";
import { formatDate, formatTime } from "./format.js";
import { requestRender } from "./render-scheduler.js";
import { renderMeter, renderSegments, renderSelect } from "./widgets.js";

const SPEEDS = [1, 4, 15, 60];

/** A skip awaiting confirmation: its `control`, its `kickoff`, and its target's `label`. */
let pendingSkip = null;

const formatDateTime = (seconds) => `${formatDate(seconds * 1000)}, ${formatTime(seconds * 1000)}`;
const sendReplayControl = (control) => postCommand("/api/replay", control);
export const getReplayState = () => getReplayStatus().data?.replay;

export function renderReplayBar() {
  const state = getReplayState();
  if (!state) return null;
  const progress = `${state.matches_done} of ${state.matches} matches`;
  return h(
    "section.replay-bar",
    { "aria-label": "Replay" },
    h("b", "Replay"),
    !state.finished && renderControls(state),
    h("span.position", formatPosition(state)),
    renderMeter(state.matches_done / state.matches),
    h("span", progress),
  );
}

function formatPosition({ finished, skipping, position: seconds }) {
  if (finished) return "Finished";
  if (skipping) return "Skipping ahead…";
  return seconds !== null && formatDateTime(seconds);
}

function renderControls({ paused, speed, skips }) {
  const speeds = [...new Set([...SPEEDS, speed])]
    .filter((item) => item !== "max")
    .sort((a, b) => a - b);
  const choices = [...speeds.map((item) => [item, `${item}×`]), ["max", "Max"]];
  return [
    h(
      "button.pause",
      { onclick: () => sendReplayControl({ paused: !paused }) },
      paused ? "Play" : "Pause",
    ),
    renderSegments("Speed", choices, speed, (item) => sendReplayControl({ speed: item })),
    skips.length > 0 && renderSkipPicker(skips),
  ];
}

/** A selection needs confirmation, as every arrow key press fires a change event. */
function renderSkipPicker(skips) {
  const targets = skips.map(({ kickoff, ...control }) =>
    buildSkip(control, control.stage ?? `Round ${control.round}`, kickoff),
  );
  const options = [["", "Skip to…"], ...targets.map(({ label }) => [label, label])];
  const findSkip = (label) => targets.find((skip) => skip.label === label);
  return renderSelect(
    "Skip to a round",
    options,
    findSkip(pendingSkip?.label)?.label ?? "",
    (label) => setPendingSkip(findSkip(label)),
  );
}

function buildSkip(control, name, kickoff) {
  return { control, kickoff, label: `${name} (${formatDate(kickoff)})` };
}

/** Whether the replay `state` has yet to reach the kick-off that a skip was proposed for. */
function isSkipAvailable({ kickoff }, state) {
  if (!state || state.finished) return false;
  return state.position === null || state.position < Date.parse(kickoff) / 1000;
}

/** A prompt covers or uncovers controls, which the second click of a double click would hit. */
function ignoreRepeatedClicks() {
  addEventListener("click", cancelRepeatedClick, { capture: true });
}

function cancelRepeatedClick(event) {
  if (event.detail > 1) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    removeEventListener("click", cancelRepeatedClick, { capture: true });
  }
}

function setPendingSkip(skip) {
  pendingSkip = skip;
  requestRender();
}

/** Asks to confirm a skip, and focuses the prompt, which may be far from the clicked button. */
export function requestSkip(control, name, kickoff) {
  ignoreRepeatedClicks();
  setPendingSkip(buildSkip(control, name, kickoff));
  requestAnimationFrame(() => document.querySelector(".prompt button")?.focus());
}

export function renderReplayPrompts() {
  const previousPosition = getReplayState()?.left_at;
  if (pendingSkip && !isSkipAvailable(pendingSkip, getReplayState())) pendingSkip = null;
  const applySkip = () => {
    // The button remains until the next frame, and a held key repeats.
    if (pendingSkip) sendReplayControl(pendingSkip.control);
    setPendingSkip(null);
  };
  return [
    pendingSkip &&
      renderPrompt(
        `Skip to ${pendingSkip.label}? This cannot be undone: a replay only goes forwards.`,
        { Skip: applySkip, Cancel: () => setPendingSkip(null) },
      ),
    previousPosition &&
      renderPrompt(
        `This replay has started over. It had reached ${formatDateTime(previousPosition)}.`,
        {
          "Go back there": () => sendReplayControl({ resume: true }),
          "Stay here": () => sendReplayControl({ resume: false }),
        },
      ),
  ];
}

function renderPrompt(text, handlers) {
  const buttons = Object.entries(handlers).map(([name, handler]) => {
    const handleClick = () => {
      ignoreRepeatedClicks();
      handler();
    };
    return h("button", { onclick: handleClick }, name);
  });
  return h("p.prompt", h("span", text), buttons);
}
