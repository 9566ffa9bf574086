// Hash routing. A page's state is in its URL: #/page/segment/segment?param=value.

import { requestRender } from "./render-scheduler.js";

export function parseRoute() {
  const [path, query] = location.hash.slice(2).split("?");
  const [page, ...segments] = path.split("/").map(decodeSegment);
  return { page: page || "matchday", segments, query: new URLSearchParams(query) };
}

function decodeSegment(segment) {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment; // The URL was truncated inside a percent escape.
  }
}

export function buildHref(segments, params = {}) {
  const query = new URLSearchParams(Object.entries(params).filter(([, value]) => value));
  return `#/${segments.map(encodeURIComponent).join("/")}${query.size ? `?${query}` : ""}`;
}

export function openRoute(...segments) {
  location.hash = buildHref(segments);
}

/**
 * Returns the parameter `name`. If `choices` is given and lacks the value, returns `choices[0]`.
 */
export function getQueryParam(name, choices) {
  const value = parseRoute().query.get(name);
  return !choices || choices.includes(value) ? value : choices[0];
}

/** Merges `params` into the query without adding a history entry. A null value removes its key. */
export function updateQueryParams(params) {
  const { page, segments, query } = parseRoute();
  history.replaceState(
    null,
    "",
    buildHref([page, ...segments], { ...Object.fromEntries(query), ...params }),
  );
  requestRender();
}
