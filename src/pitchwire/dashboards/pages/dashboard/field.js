// A form field that shows a value from the page's state without overwriting an edit in progress.

import { h } from "../shared/hyperscript.js";
import { useLayoutEffect, useRef } from "../vendor/preact/hooks.js";
import { createElement } from "../vendor/preact/preact.js";

/**
 * Like `h`, for an `input` or a `select`, but writes `attributes.value` only when it changes.
 * Preact writes a `value` on every render, which would discard the text that is being typed.
 */
export function renderValueField(selector, { value, ...attributes }, options) {
  return createElement(ValueField, { selector, value, attributes, options });
}

function ValueField({ selector, value, attributes, options }) {
  const ref = useRef(null);
  useLayoutEffect(() => {
    ref.current.value = value;
  }, [value]);
  return h(selector, { ...attributes, ref }, options);
}
