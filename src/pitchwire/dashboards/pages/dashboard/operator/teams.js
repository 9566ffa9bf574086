// Each team's on-air branding: name, short name, colour and crest.

import { h } from "../../shared/hyperscript.js";
import { SIDES } from "../../shared/football.js";
import { renderValueField } from "../field.js";
import { showError, getReadOnlyGateway } from "../store.js";
import {
  getDisabledReasons,
  buildEditAttributes,
  enqueuePost,
  pollSavedState,
} from "./commands.js";
import { renderButton, renderFieldset, renderPanel, renderRow } from "./controls.js";

const CREST_PIXELS = 192;

export function renderTeamsPanel(summary) {
  return renderPanel(
    { title: "Teams", kind: "desk-teams" },
    summary
      ? renderFieldset(
          getDisabledReasons().graphics,
          SIDES.map((side) => renderBrandingForm(summary[side], side)),
        )
      : h("p.hint", "Choose a match to dress its teams."),
  );
}

function renderBrandingForm(team, side) {
  const branding = pollSavedState(`look ${team}`, "/api/graphics/team", { team }, 5).data;
  if (!branding) return null;
  const saveBranding = (fields) => enqueuePost("/api/graphics/team", fields, { team, merge: true });
  const renderInput = (name, label, attributes, value = branding[name]) =>
    renderValueField("input", {
      "aria-label": `${label} of ${team}`,
      ...attributes,
      ...buildEditAttributes(value, (enteredValue) => saveBranding({ [name]: enteredValue })),
    });
  const uploadCrest = async ({ target }) => {
    await scaleImage(target.files[0]).then(
      (crest) => saveBranding({ crest }),
      () => showError("That file could not be read as a picture."),
    );
    target.value = ""; // Lets the same file be selected again.
  };
  const resetBranding = () =>
    confirm(`Reset the name, colour and crest of ${team}?`) &&
    enqueuePost("/api/graphics/team", {}, { team });
  const colour = branding.colour || getComputedStyle(document.body).getPropertyValue(`--${side}`);
  return h(
    ".branding-form",
    { key: team },
    renderRow(
      renderInput("colour", "Colour", { type: "color" }, colour),
      renderInput("name", "Name", { placeholder: team, maxlength: 60, class: "flex-fill" }),
      renderInput("short", "Short name", { placeholder: "Short", maxlength: 12, class: "time" }),
      h(
        "label.button",
        branding.crest
          ? h("img", { src: getReadOnlyGateway().resolveImageUrl(branding.crest), alt: "" })
          : "Crest",
        h("input.visually-hidden", {
          type: "file",
          accept: "image/*",
          "aria-label": `Crest of ${team}`,
          onchange: uploadCrest,
        }),
      ),
      renderButton("Reset", { label: `Reset ${team}` }, resetBranding),
    ),
  );
}

/** Scales any image that the browser can decode to CREST_PIXELS. Resolves to a PNG data URL. */
async function scaleImage(file) {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(file) });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const scale = CREST_PIXELS / Math.max(image.width, image.height);
  const [width, height] = [image.width, image.height].map((length) => Math.ceil(length * scale));
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d").drawImage(image, 0, 0, width, height);
  return canvas.toDataURL();
}
