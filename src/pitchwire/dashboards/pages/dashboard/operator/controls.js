// The controls that the operator console's panels are built from.

import { h } from "../../shared/hyperscript.js";

export function renderPanel({ title, tags, tools, kind }, ...content) {
  return h(
    "section.card",
    { class: kind, "aria-label": title },
    h("header", h("h2", title), tags, h(".tools", tools)),
    content,
  );
}

/**
 * `key` is the keyboard shortcut, and `label` the accessible name if `text` is too short. A double
 * click counts once unless `repeatable`, as the first click may change what the button does.
 */
export function renderButton(
  text,
  { label, key, disabled, kind, pressed, repeatable },
  handleClick,
) {
  const handleButtonClick = (event) => (repeatable || event.detail <= 1) && handleClick(event);
  const attributes = {
    type: "button",
    class: kind,
    disabled: Boolean(disabled),
    title: [label, key && `Key: ${key}`].filter(Boolean).join(". ") || null,
    "aria-label": label,
    "aria-keyshortcuts": key,
    "aria-pressed": pressed === undefined ? null : String(pressed),
    onclick: handleButtonClick,
  };
  return h("button", attributes, text);
}

/** Renders `controls` that are enabled or disabled together. */
export const renderFieldset = (disabled, ...controls) =>
  h("fieldset", { disabled: Boolean(disabled) }, controls);

export const renderRow = (...controls) => h(".desk-row", controls);

/** Renders a form that passes its fields by name to `send`, and resets once they are saved. */
export function renderForm(attributes, send, ...content) {
  const handleSubmit = async (event) => {
    event.preventDefault();
    const { target } = event;
    if (!(await send(Object.fromEntries(new FormData(target))))) return;
    target.reset();
    if (target.contains(document.activeElement)) document.activeElement.blur();
    if (target.popover) target.hidePopover();
  };
  return h("form", { ...attributes, onsubmit: handleSubmit }, content);
}
