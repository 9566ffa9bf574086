// Renders a style difference on a pitch and as lists.

import { h } from "../shared/hyperscript.js";
import { renderPitch } from "../shared/pitch.js";
import { formatPrototypeName, renderPrototypeMarks } from "../shared/prototypes.js";

const LETTERS = "ABCDEFGH";

/**
 * `more` and `less` are prototypes with a `count` and a `usual`; `headings` title the two lists.
 */
export function renderStyleMap({ more, less }, headings, side = "home") {
  const lists = [
    more.map((item, i) => ({ ...item, change: "more", label: i + 1 })),
    less.map((item, i) => ({ ...item, change: "less", label: LETTERS[i] })),
  ];
  const renderRow = (item) =>
    h(
      "li",
      { class: item.change },
      h("i.label", item.label),
      h("span", { title: item.name }, formatPrototypeName(item, lists.flat())),
      h(
        "span.counts",
        h("b", item.count.toFixed(1)),
        item.usual !== undefined && ` v ${item.usual.toFixed(1)}`,
      ),
    );
  return h(
    `.style-map.${side}`,
    h(
      "div",
      renderPitch(headings.join(", "), renderPrototypeMarks(lists.flat())),
      h("p.direction", "Attacking →"),
    ),
    h(
      "div",
      lists.map(
        (list, i) => list.length > 0 && [h("h3", headings[i]), h("ol", list.map(renderRow))],
      ),
    ),
  );
}
