// The graphics' output settings: delay, freeze, theme and the phase to replay.

import { h } from "../../shared/hyperscript.js";
import { renderValueField } from "../field.js";
import { showError, channelClient } from "../store.js";
import { getPhaseRows } from "../match/phases.js";
import { renderSegments } from "../widgets.js";
import { getDisabledReasons, updateGraphics, buildEditAttributes } from "./commands.js";
import { renderButton, renderFieldset, renderPanel, renderRow } from "./controls.js";

const MAX_DELAY_SECONDS = 120;
const THEMES = [
  ["dark", "Dark"],
  ["light", "Light"],
];

/**
 * `phase` is the frame's replayed phase, which differs from the saved one if that was overturned.
 */
export function renderOutputPanel({ delay, frozen, theme }, phase, summary) {
  const delayInput = renderValueField("input.seconds", {
    inputmode: "decimal",
    "aria-label": "Delay in seconds",
    ...buildEditAttributes(String(delay), setDelay),
  });
  return renderPanel(
    { title: "Output", kind: "desk-output" },
    renderFieldset(
      getDisabledReasons().graphics,
      renderRow(
        h("span.hint", "Delay"),
        delayInput,
        h("span.hint.flex-fill", "s"),
        renderButton("Freeze", { key: "F", pressed: frozen }, () =>
          updateGraphics({ frozen: !frozen }),
        ),
        renderSegments("Theme", THEMES, theme, (value) => updateGraphics({ theme: value })),
      ),
      summary && renderRow(h("span.hint", "Replay"), renderPhasePicker(phase, summary)),
    ),
  );
}

function setDelay(text) {
  const delay = text.trim() ? Number(text.replace(",", ".")) : NaN;
  if (delay >= 0 && delay <= MAX_DELAY_SECONDS) return updateGraphics({ delay });
  return showError(`Not saved: a delay is from 0 to ${MAX_DELAY_SECONDS} seconds.`);
}

/** Labels a goal incident, or a phase with a shot. */
function formatChance({
  outcome,
  start_kind: start,
  actions,
  own_goal: isOwnGoal,
  penalty,
  player,
}) {
  if (outcome) {
    if (start === "penalty") return "Penalty missed";
    return start === "free_kick" && actions === 1 ? "Direct free kick" : "Shot";
  }
  const goalLabel = penalty ? "Penalty scored" : "Goal";
  const label = isOwnGoal ? "Own goal" : goalLabel;
  return player ? `${label} by ${player}` : label;
}

function renderPhasePicker(phase, summary) {
  const rows =
    getPhaseRows(channelClient.getView("match", summary.competition, summary.match, "phases")) ??
    [];
  const getPhaseKey = ({ period, seconds }) => JSON.stringify({ period, seconds });
  const shots = rows
    .filter((row) => row.outcome === "shot")
    .map((row) => ({ ...row, seconds: row.end }));
  const chances = [...shots, ...summary.incidents.filter((item) => item.kind === "goal")]
    .sort((a, b) => b.period - a.period || b.seconds - a.seconds)
    .map((item) => [
      getPhaseKey(item),
      `${item.minute}′ ${formatChance(item)}, ${summary[item.side]}`,
    ]);
  const options = new Map([["null", "The latest chance"], ...chances]);
  const value = phase ? getPhaseKey(phase) : "null";
  if (!options.has(value)) options.set(value, "Another phase");
  // A saved selection may match no phase, so revert the field until the frame confirms it.
  const selectPhaseKey = (phaseKey) =>
    updateGraphics({ phase: JSON.parse(phaseKey) }).then(() => false);
  return renderValueField(
    "select",
    { "aria-label": "Phase to replay", ...buildEditAttributes(value, selectPhaseKey) },
    [...options].map(([value, text]) => h("option", { key: value, value }, text)),
  );
}
