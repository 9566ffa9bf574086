// The team page's match filters. The query parameters are named after the CLI's options.

import { h } from "../../shared/hyperscript.js";
import { formatCount } from "../../shared/football.js";
import { renderValueField } from "../field.js";
import { updateQueryParams, getQueryParam } from "../router.js";
import { channelClient, requests } from "../store.js";
import { buildChannelName } from "../channel-client.js";
import { renderSelect } from "../widgets.js";

const FILTER_NAMES = ["since", "before", "last", "venue", "opponent", "state"];
const VENUES = { "": "Home and away", home: "At home", away: "Away" };
const STATES = {
  "": "Any score",
  leading: "While leading",
  level: "While level",
  trailing: "While trailing",
};
const OPPOSITES = { home: "away", away: "home", leading: "trailing", trailing: "leading" };

/** Returns the filters in the URL, or null if there are none. */
export function getMatchFilters() {
  const entries = FILTER_NAMES.map((filterName) => [filterName, getQueryParam(filterName)]).filter(
    ([, value]) => value,
  );
  return entries.length ? Object.fromEntries(entries) : null;
}

/**
 * Returns the filters of `rival` in a comparison with `team`, as `Selection.adapt_to_rival` does.
 * If `rival` is the selected opponent, they select its side of the same play.
 */
export function adaptFiltersToRival(filters, team, rival) {
  if (filters?.opponent !== rival) return filters;
  const adapted = { ...filters, opponent: team };
  for (const name of ["venue", "state"])
    if (Object.hasOwn(OPPOSITES, filters[name])) adapted[name] = OPPOSITES[filters[name]];
  return adapted;
}

/**
 * Returns a team's `style`, `numbers` and `tactics`. With `filters`, also `matches`, `error` and
 * `isStale`.
 */
export function getTeamViews(competition, team, filters) {
  const prefix = ["team", competition, team];
  if (!filters)
    return {
      style: channelClient.getView(...prefix, "style"),
      numbers: channelClient.getView(...prefix, "numbers"),
      tactics: channelClient.getView(...prefix, "tactics"),
    };
  // The channel changes whenever one of the competition's matches ends or is corrected.
  const revision = channelClient.getMessages(...prefix, "numbers")?.[0]?.seq;
  const query = { competition, team, ...filters };
  const { data, error, current } = requests.get(
    buildChannelName(...prefix),
    "/api/team",
    query,
    channelClient.epoch,
    revision,
  );
  return error ? { style: null, numbers: null, error } : { ...data, isStale: !current };
}

export function renderSelectionBar(opponents, numbers) {
  const renderFilter = (filterName, label, options) =>
    renderSelect(label, options, getQueryParam(filterName) ?? "", (value) =>
      updateQueryParams({ [filterName]: value }),
    );
  const renderDateFilter = (filterName, label) =>
    h(
      "label",
      label,
      renderValueField("input", {
        type: "date",
        value: getQueryParam(filterName) ?? "",
        onchange: ({ target }) => updateQueryParams({ [filterName]: target.value }),
      }),
    );
  const countFilter = h(
    "label",
    "How many",
    renderValueField("input", {
      type: "number",
      min: 1,
      placeholder: "All",
      title: "The last so many matches",
      value: getQueryParam("last") ?? "",
      onchange: ({ target }) =>
        target.reportValidity() &&
        updateQueryParams({ last: target.value && String(target.valueAsNumber) }),
    }),
  );
  const clearFilters = () =>
    updateQueryParams(Object.fromEntries(FILTER_NAMES.map((filterName) => [filterName, null])));
  return h(
    ".selection",
    { role: "group", "aria-label": "Matches to count" },
    countFilter,
    renderFilter("venue", "Venue", Object.entries(VENUES)),
    renderFilter("opponent", "Opponent", [
      ["", "Any opponent"],
      ...opponents.map((name) => [name, `v ${name}`]),
    ]),
    renderFilter("state", "State", Object.entries(STATES)),
    renderDateFilter("since", "Since"),
    renderDateFilter("before", "Before"),
    h(
      ".tools",
      h("span", { role: "status" }, numbers && formatCount(numbers.matches, "match", "matches")),
      getMatchFilters() && h("button", { onclick: clearFilters }, "Clear"),
    ),
  );
}
