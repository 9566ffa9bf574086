// Selector shorthand for Preact's `createElement`, as the pages have no build step for JSX.

import { createElement, isValidElement } from "../vendor/preact/preact.js";

/**
 * Returns a Preact element: `h("p.note", { title: "…" }, "text", [more])`. The tag defaults to
 * `div`, and the attributes are optional. An attribute that is null or false is omitted.
 */
export function h(selector, ...children) {
  const [tag, ...classNames] = selector.split(".");
  const attributes = isAttributes(children[0]) ? children.shift() : {};
  const props = {};
  for (const [name, value] of Object.entries(attributes)) {
    // Preact would write `aria-*="false"` and `title=""`.
    if (value !== null && value !== false) props[name] = value;
  }
  props.class = [...classNames, attributes.class].filter(Boolean).join(" ") || undefined;
  return createElement(tag || "div", props, ...children);
}

function isAttributes(value) {
  return Boolean(value) && value.constructor === Object && !isValidElement(value);
}
