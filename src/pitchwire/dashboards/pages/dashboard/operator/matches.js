// Selects a match to preview, takes it to air, and creates or edits a manual match.

import { h } from "../../shared/hyperscript.js";
import { updateQueryParams, getQueryParam } from "../router.js";
import { selectCompetition, listCompetitions, channelClient, listFixtures } from "../store.js";
import { formatDate, isInPlay } from "../format.js";
import { renderCompetitionPicker, renderSelect } from "../widgets.js";
import { getDisabledReasons, updateGraphics, sendCommand } from "./commands.js";
import { renderButton, renderForm, renderPanel, renderRow } from "./controls.js";

export const isSameMatch = (a, b) => a?.competition === b?.competition && a?.match === b?.match;

/** Returns the match in the URL, or else the one on air. */
export function getPreviewedMatch(desk) {
  const competition = getQueryParam("competition");
  const match = getQueryParam("match");
  return competition && match ? { competition, match } : desk.on_air;
}

export function renderMatchPanel(desk) {
  const previewed = getPreviewedMatch(desk);
  const current =
    selectCompetition(getQueryParam("competition") ?? previewed?.competition) ??
    selectCompetition();
  const disabledReasons = getDisabledReasons();
  const summary =
    previewed && channelClient.getView("match", previewed.competition, previewed.match, "summary");
  const canEdit = summary && !disabledReasons.match;
  const putOnAir = async (match) => {
    if (await updateGraphics({ on_air: match })) updateQueryParams({ match: null, correct: null });
  };
  const tools = [
    h(
      "button",
      { popovertarget: "new-match", disabled: Boolean(disabledReasons.match) },
      "New match",
    ),
    h("button", { popovertarget: "edit-match", disabled: !canEdit }, "Edit"),
    renderButton("Off air", { disabled: disabledReasons.graphics || !desk.on_air }, () =>
      putOnAir(null),
    ),
  ];
  const takeOptions = { label: "Take the match", key: "M", kind: "primary" };
  return renderPanel(
    { title: "Match", tools, kind: "desk-match" },
    renderRow(
      current &&
        renderCompetitionPicker(current, (name) =>
          updateQueryParams({ competition: name, match: null }),
        ),
      current
        ? renderMatchPicker(previewed, current.competition)
        : h("p.hint", "No match has come in."),
      renderButton(
        "Take",
        {
          ...takeOptions,
          disabled: disabledReasons.graphics || isSameMatch(previewed, desk.on_air),
        },
        () => putOnAir(previewed),
      ),
    ),
    renderNewMatchForm(),
    canEdit && renderEditForm(summary),
  );
}

/** Labels omit the score and the minute, which would change while the list is open. */
function renderMatchPicker(previewed, name) {
  const summaries = listFixtures(name) ?? [];
  const groups = [
    summaries.filter(isInPlay),
    summaries.filter(({ status }) => status === "scheduled"),
    summaries.filter((item) => !isInPlay(item) && item.status !== "scheduled").reverse(),
  ];
  const options = groups
    .flat()
    .map((item) => [
      item.match,
      `${item.home} v ${item.away} · ${isInPlay(item) ? "in play" : formatDate(item.kickoff)}`,
    ]);
  const isListed =
    previewed?.competition === name &&
    summaries.some((summary) => summary.match === previewed.match);
  return renderSelect(
    "Match to preview",
    isListed ? options : [["", "Choose a match"], ...options],
    isListed ? previewed.match : "",
    (match) => updateQueryParams({ competition: name, match }),
  );
}

const NAME_ATTRIBUTES = { required: true, maxlength: 200, autocomplete: "off" };

const renderField = (label, attributes) => h("label", label, h("input", attributes));

/** Sends a form's fields as the command `name`, and previews the match that results. */
async function submitMatch(name, { kickoff, ...names }, matchKey) {
  const time = kickoff ? { kickoff: new Date(kickoff).toISOString() } : {};
  const response = await sendCommand(name, { ...names, ...time }, matchKey);
  if (response) updateQueryParams({ competition: response.competition, match: response.match });
  return response;
}

function renderNewMatchForm() {
  return renderForm(
    { id: "new-match", class: "desk-popover", popover: "", "aria-label": "New match" },
    (fields) => submitMatch("match", fields),
    h("h2", "New match"),
    renderField("Home team", { ...NAME_ATTRIBUTES, name: "home", autofocus: true }),
    renderField("Away team", { ...NAME_ATTRIBUTES, name: "away" }),
    renderField("Its competition", {
      ...NAME_ATTRIBUTES,
      name: "competition",
      list: "competitions",
    }),
    h(
      "datalist",
      { id: "competitions" },
      listCompetitions()?.map((item) => h("option", { value: item.competition })),
    ),
    renderField("Kick-off, if not now", { name: "kickoff", type: "datetime-local" }),
    h("button.primary", "Create"),
  );
}

/** An empty field keeps its present value, which is its placeholder. */
function renderEditForm({ competition: current, match, home, away }) {
  const renderName = (label, name, placeholder, list) =>
    renderField(label, { ...NAME_ATTRIBUTES, required: false, name, placeholder, list });
  const submitEdits = (fields) => {
    const filled = Object.entries(fields).filter(([, value]) => value.trim());
    return submitMatch("edit", Object.fromEntries(filled), { competition: current, match });
  };
  return renderForm(
    { id: "edit-match", class: "desk-popover", popover: "", "aria-label": "Edit match" },
    submitEdits,
    h("h2", "Edit match"),
    renderName("Rename home", "home", home),
    renderName("Rename away", "away", away),
    renderName("Move to", "to", current, "competitions"),
    renderField("New kick-off", { name: "kickoff", type: "datetime-local" }),
    h("button.primary", "Save"),
  );
}
