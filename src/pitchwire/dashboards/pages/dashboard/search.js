// The header's search box for teams, players and matches. The gateway runs the search.

import { h } from "../shared/hyperscript.js";
import { useState } from "../vendor/preact/hooks.js";
import { createElement } from "../vendor/preact/preact.js";
import { buildHref } from "./router.js";
import { listCompetitions, requests } from "./store.js";
import { formatCompetitionName, formatDate, formatMatchTitle, joinLabels } from "./format.js";
import { buildPlayerHref } from "./players.js";
import { requestRender } from "./render-scheduler.js";
import { buildMatchHref } from "./scoreboard.js";

const MAX_QUERY_LENGTH = 100;
const SEARCH_ICON = h(
  "svg",
  { viewBox: "0 0 16 16", "aria-hidden": "true" },
  h("circle", { cx: 7, cy: 7, r: 4.5 }),
  h("path", { d: "M10.5 10.5L14 14" }),
);

/** `isSubmitPending` is true if Enter was pressed before the response arrived. */
const INITIAL_STATE = { query: "", activeIndex: 0, isSubmitPending: false };

const getSearchInput = () => document.querySelector(".search input");

function openResult({ href }) {
  location.hash = href;
  getSearchInput().blur();
}

function buildResults({ teams, players, matches }) {
  const names = new Map(
    listCompetitions()?.map((item) => [item.competition, formatCompetitionName(item)]),
  );
  const buildResult = (item, kind, href, name, detail) => ({
    kind,
    href,
    name,
    detail: joinLabels(detail, names.get(item.competition)),
  });
  return [
    ...teams.map((hit) =>
      buildResult(hit, "Team", buildHref(["team", hit.competition, hit.team]), hit.team),
    ),
    ...players.map((hit) =>
      buildResult(hit, "Player", buildPlayerHref(hit.competition, hit), hit.player, hit.team),
    ),
    ...matches.map((hit) =>
      buildResult(
        hit,
        "Match",
        buildMatchHref(hit),
        formatMatchTitle(hit),
        formatDate(hit.kickoff),
      ),
    ),
  ];
}

function renderOption(result, index, activeIndex) {
  return h(
    "li",
    {
      id: `search-result-${index}`,
      role: "option",
      "aria-selected": String(index === activeIndex),
      onclick: () => openResult(result),
    },
    h("span.description", h("b.name", result.name), h("span", result.detail)),
    h("span.tag", result.kind),
  );
}

export const renderSearchBox = () => createElement(SearchBox);

function SearchBox() {
  const [{ query, activeIndex, isSubmitPending }, setState] = useState(INITIAL_STATE);
  const updateState = (changes) => setState((state) => ({ ...state, ...changes }));
  const setQuery = (text) => {
    setState({ ...INITIAL_STATE, query: text });
    requestRender(); // Only a page render evicts the response to a cleared query.
  };
  const response = query.trim() && requests.get("search", "/api/search", { q: query });
  const results = response.data && !response.error ? buildResults(response.data) : [];
  if (isSubmitPending && response.current && results[activeIndex])
    queueMicrotask(() => openResult(results[activeIndex]));
  const handleKeyDown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && results.length) {
      event.preventDefault();
      const nextIndex = (activeIndex + step + results.length) % results.length;
      updateState({ activeIndex: nextIndex });
      document.getElementById(`search-result-${nextIndex}`).scrollIntoView({ block: "nearest" });
    } else if (event.key === "Enter") updateState({ isSubmitPending: true });
    else if (event.key === "Escape") event.target.blur();
  };
  const inputAttributes = {
    role: "combobox",
    "aria-label": "Search",
    "aria-controls": "search-results",
    "aria-expanded": String(results.length > 0),
    "aria-activedescendant": results.length > 0 && `search-result-${activeIndex}`,
    placeholder: "Team, player or match",
    autocomplete: "off",
    maxlength: MAX_QUERY_LENGTH,
    oninput: ({ target }) => setQuery(target.value),
    onblur: ({ target }) => setQuery((target.value = "")),
    onkeydown: handleKeyDown,
  };
  const emptyText =
    response.error?.message ?? (response.current ? "Nothing has that name." : "Searching…");
  return h(
    ".search",
    { role: "search" },
    SEARCH_ICON,
    h("input", inputAttributes),
    response &&
      h(
        ".search-results",
        // Keep the focus in the input, or the list would close before the click.
        { tabindex: -1, onmousedown: (event) => event.preventDefault() },
        h(
          "ul",
          {
            id: "search-results",
            role: "listbox",
            "aria-label": "Found",
            "aria-busy": !response.current && "true",
          },
          results.map((result, index) => renderOption(result, index, activeIndex)),
        ),
        !results.length && h("p", { role: "status" }, emptyText),
      ),
  );
}

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, select")) return;
  event.preventDefault();
  getSearchInput().focus();
});
