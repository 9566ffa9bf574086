// The operator's manual match clock.

import { extrapolateClock } from "../../shared/clock-extrapolation.js";
import { h } from "../../shared/hyperscript.js";
import { SHOOTOUT, PERIOD_START_MINUTES, formatClock } from "../../shared/football.js";
import { showError } from "../store.js";
import { formatMatchStatus } from "../format.js";
import { requestRender } from "../render-scheduler.js";
import { renderTag } from "../widgets.js";
import { renderButton, renderForm, renderFieldset, renderPanel, renderRow } from "./controls.js";

const PERIOD_LABELS = ["", "1st half", "2nd half", "Extra time 1", "Extra time 2", "Shoot-out"];
const SOURCE_TAGS = { hand: ["By hand", "warning"], estimate: ["Estimate"], feed: ["Feed"] };
const NUDGES = [[-10], [-1, ","], [1, "."], [10]];

/** The time at which each clock sample was received, from which it is extrapolated. */
const receiptTimes = new WeakMap();
let tickTimer = 0;

export function renderClockPanel({ summary, state, runCommand, disabled }) {
  const clock = state?.clock;
  if (!clock) return renderPanel({ title: "Clock", kind: "desk-clock" });
  if (!receiptTimes.has(clock)) receiptTimes.set(clock, performance.now());
  const { period, running, ended, source, added } = clock;
  const { seconds, rate } = extrapolateClock(
    clock,
    (performance.now() - receiptTimes.get(clock)) / 1000,
  );
  clearTimeout(tickTimer);
  if (rate === 1) tickTimer = setTimeout(requestRender, 1000 * (1 - (seconds % 1)));
  const isOutOfPlay = !["live", "break"].includes(summary.status);
  const isClockLocked = !period || Boolean(summary.official);
  const createHandler = (name, fields) => () => runCommand(`clock/${name}`, fields);
  const renderNudgeButton = ([by, key]) =>
    renderButton(
      `${by > 0 ? "+" : "−"}${Math.abs(by)}`,
      {
        label: `${Math.abs(by)} s ${by > 0 ? "on" : "back"}`,
        key,
        disabled: isClockLocked,
        repeatable: true,
      },
      createHandler("nudge", { by }),
    );
  // No shortcut once the period has ended: it would resume that period when the next is due.
  const runOptions = { key: !(ended || summary.official) && "C", kind: "primary run" };
  const tags = [
    period > 0 &&
      renderTag(summary.status === "live" ? PERIOD_LABELS[period] : formatMatchStatus(summary)),
    period > 0 && renderTag(...SOURCE_TAGS[source]),
  ];
  const followButton =
    source === "hand" &&
    renderButton("Follow the feed", { disabled }, () => runCommand("lift", { word: "clock" }));
  const isManualMatch = state.words.some(({ id }) => id === "fixture");
  return renderPanel(
    { title: "Clock", tags, tools: !isManualMatch && followButton, kind: "desk-clock" },
    renderFieldset(
      disabled,
      renderRow(
        h(
          "span.flex-fill",
          h(
            "output",
            { "aria-label": "Match clock", "aria-live": "off" },
            formatPeriodClock(period, seconds),
          ),
          added > 0 && h("span.hint", ` +${added}`),
        ),
        NUDGES.map(renderNudgeButton),
        running
          ? renderButton("Stop", runOptions, createHandler("stop"))
          : renderButton(period ? "Resume" : "Kick off", runOptions, createHandler("start")),
      ),
      renderRow(
        renderSetClockForm(period, runCommand),
        renderAddedTimeForm(isClockLocked, runCommand),
      ),
      h(
        ".desk-row.even",
        renderButton(
          period === 1 || period === 3 ? "Half-time" : "End period",
          { key: "E", disabled: isClockLocked || ended },
          createHandler("end"),
        ),
        renderButton(
          `Start ${(PERIOD_LABELS[period + 1] ?? "next").toLowerCase()}`,
          { key: !isOutOfPlay && "N", disabled: !period || period === SHOOTOUT },
          createHandler("next"),
        ),
        renderButton(
          "Full time",
          { disabled: isClockLocked || isOutOfPlay },
          createHandler("full-time"),
        ),
      ),
    ),
  );
}

const formatPeriodClock = (period, seconds) => formatClock(period || 1, seconds);

function renderSetClockForm(currentPeriod, runCommand) {
  const submitTime = (fields) => {
    const [minutes, extraSeconds = 0] = fields.time.split(/[:.]/).map(Number);
    const period = Number(fields.period) || currentPeriod || 1;
    const seconds = (minutes - PERIOD_START_MINUTES[period]) * 60 + extraSeconds;
    if (seconds >= 0) return runCommand("clock/set", { period, seconds });
    return showError(
      `Not saved: ${PERIOD_LABELS[period]} starts at ${formatPeriodClock(period, 0)}.`,
    );
  };
  return renderForm(
    { class: "desk-row flex-fill" },
    submitTime,
    h(
      "select",
      { name: "period", "aria-label": "Period" },
      PERIOD_LABELS.map((name, number) => h("option", { value: number }, name || "This period")),
    ),
    h("input.time", {
      name: "time",
      required: true,
      pattern: String.raw`\d{1,3}([:.][0-5]\d)?`,
      placeholder: "mm:ss",
      autocomplete: "off",
      "aria-label": "Time to set",
    }),
    h("button", { "aria-label": "Set the clock" }, "Set"),
  );
}

function renderAddedTimeForm(disabled, runCommand) {
  return renderForm(
    { class: "desk-row" },
    ({ minutes }) => runCommand("clock/added", { minutes: Number(minutes) }),
    h("input.seconds", {
      name: "minutes",
      required: true,
      inputmode: "numeric",
      pattern: String.raw`\d{1,2}`,
      placeholder: "min",
      autocomplete: "off",
      disabled: Boolean(disabled),
      "aria-label": "Added minutes",
    }),
    h("button", { disabled: Boolean(disabled) }, "Added"),
  );
}
