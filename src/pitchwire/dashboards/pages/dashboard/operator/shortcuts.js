// A shortcut clicks the button with its `aria-keyshortcuts`, so a disabled button disables it.

import { h } from "../../shared/hyperscript.js";

const SHORTCUTS = [
  ["1 … 9, 0", "Preview a graphic"],
  ["[  ]", "Preview the one before, or the next"],
  ["T", "Take the previewed graphic in or out"],
  ["X", "All out"],
  ["M", "Take the previewed match"],
  ["F", "Freeze or release"],
  ["H  A", "A goal for home or away; with Shift, take one away"],
  ["Y  R", "A yellow or a red card for home; with Shift, for away"],
  ["C", "Start or stop the clock"],
  [",  .", "A second back or on"],
  ["E", "End the period"],
  ["N", "Start the next period"],
  ["Z", "Undo"],
  ["Esc", "Leave a field, in which these keys only type"],
];

export const renderShortcutHelp = () => [
  h("button", { popovertarget: "desk-keys", "aria-keyshortcuts": "?" }, "Keys"),
  h(
    "dl.desk-popover",
    { id: "desk-keys", popover: "" },
    SHORTCUTS.map(([keys, description]) => h("div", h("dt", keys), h("dd", description))),
  ),
];

addEventListener("keydown", (event) => {
  const { key, target, shiftKey } = event;
  const desk = document.querySelector(".desk");
  // AltGr, which some keyboards need for a bracket, is reported as Control and Alt together.
  if (!desk || event.repeat || event.metaKey || event.ctrlKey !== event.altKey) return;
  if (target.matches("input, select")) {
    if (key === "Escape") target.blur();
    return;
  }
  const name = /^[a-z]$/i.test(key) ? `${shiftKey ? "Shift+" : ""}${key.toUpperCase()}` : key;
  const buttons = [...desk.querySelectorAll("[aria-keyshortcuts]")];
  const shortcutButton = buttons.find(
    (button) => button.getAttribute("aria-keyshortcuts") === name,
  );
  if (!shortcutButton || desk.querySelector("form:popover-open")) return;
  event.preventDefault();
  shortcutButton.click();
});
