// The list of graphics, with buttons to preview each and take it in or out.

import { h } from "../../shared/hyperscript.js";
import { updateQueryParams } from "../router.js";
import { getDisabledReasons, updateGraphics, enqueuePost } from "./commands.js";
import { renderButton, renderPanel } from "./controls.js";

const DIGITS = "1234567890";

export function renderTakesPanel(desk, { graphics, reasons }, previewed, gateway) {
  const disabled = getDisabledReasons().graphics;
  const previewIndex = graphics.indexOf(previewed);
  const createStepHandler = (offset) => () =>
    updateQueryParams({ preview: graphics.at((previewIndex + offset) % graphics.length).name });
  const tools = [
    renderButton("‹", { label: "Preview the graphic before", key: "[" }, createStepHandler(-1)),
    renderButton("›", { label: "Preview the next graphic", key: "]" }, createStepHandler(1)),
    renderButton("All out", { key: "X", disabled: disabled || !desk.shown.length }, () =>
      updateGraphics({ shown: [] }),
    ),
  ];
  const renderTile = ({ name, title }, index) => {
    const isShown = desk.shown.includes(name);
    const key = DIGITS[index];
    const verb = isShown ? "out" : "in";
    const isPreviewed = name === previewed.name;
    const reason = isShown && reasons?.[name];
    const buildDataUrl = (format) => gateway.buildUrl(`/api/graphics/${name}.${format}`);
    const renderLink = (format) =>
      h("a", { href: buildDataUrl(format), target: "_blank" }, format.toUpperCase());
    return h(
      ".take",
      { key: name, class: [isShown && "shown", reason && "idle"].filter(Boolean).join(" ") },
      renderButton(
        [h("kbd", key), title],
        { label: `Preview ${title}`, key, pressed: isPreviewed },
        () => updateQueryParams({ preview: name }),
      ),
      renderButton(
        isShown ? "Out" : "In",
        { label: `Take ${verb} ${title}`, key: isPreviewed && "T", disabled, kind: "primary" },
        () => enqueuePost(`/api/graphics/${name}/${verb}`),
      ),
      reason
        ? h("p.reason", { title: reason }, reason)
        : h("p", renderLink("json"), renderLink("csv")),
    );
  };
  return renderPanel(
    { title: "Graphics", tools, kind: "desk-takes" },
    h(".takes", graphics.map(renderTile)),
  );
}
