// Manual goals and cards, and the list of active overrides.

import { h } from "../../shared/hyperscript.js";
import { SIDES, formatIdentifier } from "../../shared/football.js";
import { channelClient } from "../store.js";
import { renderSwatch, renderTag } from "../widgets.js";
import { renderButton, renderFieldset, renderPanel, renderRow } from "./controls.js";

const SHORTCUTS = {
  home: { goal: "H", yellow: "Y", red: "R" },
  away: { goal: "A", yellow: "Shift+Y", red: "Shift+R" },
};

const SOURCE_NAMES = {
  actions: "Actions",
  goals: "Goals",
  running_score: "Running",
  result: "Result",
};

export function renderScorePanel({ summary, runCommand, disabled }, tools) {
  const lineups = channelClient.getView("match", summary.competition, summary.match, "lineups");
  const tags = [
    summary.by_hand && renderTag("By hand", "warning"),
    summary.shootout && renderTag(`${summary.shootout.join("–")} on penalties`),
  ];
  return renderPanel(
    { title: "Score", tags, tools, kind: "desk-score" },
    renderFieldset(
      disabled,
      SIDES.map((side, index) => renderSideRows(summary, side, index, lineups?.[side], runCommand)),
      renderSourceScores(summary, runCommand),
    ),
  );
}

/** The row is rendered even when empty, so that the clock's buttons do not shift during a click. */
function renderSourceScores({ sources = [], score }, runCommand) {
  const renderSource = ({ source, score: sourceScore }) => {
    const text = `${SOURCE_NAMES[source]} ${sourceScore.join("–")}`;
    const disabled = String(sourceScore) === String(score);
    const options = { label: `Accept: ${text}`, disabled, kind: !disabled && "differs" };
    return h(
      "span",
      { key: source },
      renderButton(text, options, () => runCommand("accept", { source })),
    );
  };
  return h(
    ".desk-sources",
    { role: "group", "aria-label": "Sources" },
    h("span.hint", sources.length ? "Accept" : "No feed has another score."),
    sources.map(renderSource),
  );
}

function renderSideRows(summary, side, index, sheet, runCommand) {
  const team = summary[side];
  const keys = SHORTCUTS[side];
  const id = `${side}-player`;
  const addIncident = async (command, fields) => {
    const field = document.getElementById(id);
    const player = field.value.trim();
    field.value = "";
    if (!(await runCommand(command, { side, player: player || null, ...fields })))
      field.value ||= player;
  };
  const renderCardButton = (colour) =>
    renderButton(
      h(`i.${colour}`),
      { label: `${formatIdentifier(colour)} card for ${team}`, key: keys[colour], kind: "booked" },
      () => addIncident("card", { colour }),
    );
  const incidents = summary.incidents.filter((incident) => incident.side === side);
  const kicks = summary.shootout?.[index];
  const hasNoGoals = !(kicks ?? summary.score?.[index]);
  const squad = sheet ? [...sheet.starters, ...sheet.bench] : [];
  return h(
    ".desk-side",
    { key: `${summary.match} ${side}` },
    renderRow(
      renderSwatch(side),
      h("b.name.flex-fill", team),
      h("output", { "aria-label": `Goals of ${team}` }, summary.score?.[index] ?? "–"),
      renderButton(
        "−",
        { label: `Take a goal from ${team}`, key: `Shift+${keys.goal}`, disabled: hasNoGoals },
        () => runCommand("remove", { side }),
      ),
      renderButton("Goal", { label: `Goal for ${team}`, key: keys.goal, kind: "primary" }, () =>
        addIncident("goal"),
      ),
      renderCardButton("yellow"),
      renderCardButton("red"),
    ),
    renderRow(
      h("input", {
        id,
        list: `${id}s`,
        maxlength: 200,
        autocomplete: "off",
        placeholder: "Player",
        "aria-label": `Player of ${team}`,
      }),
      h(
        "datalist",
        { id: `${id}s` },
        squad.map(({ player, number }) => h("option", { value: player }, number)),
      ),
      h(
        ".desk-incidents",
        incidents.reverse().map((incident) => renderIncidentButton(incident, team, runCommand)),
      ),
    ),
  );
}

function renderIncidentButton({ id, kind, minute, timed, player }, team, runCommand) {
  const minuteText = timed ? `${minute}′` : "";
  const label = `Take away: ${[formatIdentifier(kind), team, player, minuteText].filter(Boolean).join(", ")}`;
  const icon = h(`i.${kind.replace("_card", "")}`);
  const button = renderButton([icon, minuteText, " ×"], { label }, () =>
    runCommand("remove", { id }),
  );
  return h("span", { key: `${kind} ${id}` }, button);
}

export function renderOverridesPanel({ state, runCommand, disabled }) {
  const overrides = state?.words ?? [];
  const isFixtureOverride = ({ id }) => id === "fixture";
  const revokeOverride = (override) => {
    const isConfirmed =
      !isFixtureOverride(override) ||
      confirm("Lift the match? If no feed lists it, it is removed.");
    return isConfirmed && runCommand("lift", { word: override.id });
  };
  const undoOptions = { label: state?.undo ? `Undo: ${state.undo}` : "Undo", key: "Z" };
  const tools = [
    renderButton("Undo", { ...undoOptions, disabled: disabled || !state?.undo }, () =>
      runCommand("undo"),
    ),
    renderButton("Lift all", { disabled: disabled || overrides.every(isFixtureOverride) }, () =>
      runCommand("lift", { word: "all" }),
    ),
  ];
  const tags = state?.pending > 0 && renderTag("Not yet stored", "warning");
  const renderItem = (override) =>
    h(
      "li",
      { key: override.id },
      h("span.name", override.text),
      renderButton("Lift", { label: `Lift: ${override.text}`, disabled }, () =>
        revokeOverride(override),
      ),
    );
  return renderPanel(
    { title: "By hand", tags, tools, kind: "desk-overrides" },
    state?.undo && h("p.hint", `Last press: ${state.undo}`),
    overrides.length
      ? h("ul", overrides.map(renderItem))
      : h("p.hint", "Nothing overrules the feed."),
  );
}
