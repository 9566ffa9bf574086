import { h } from "../shared/hyperscript.js";
import { renderSimulatedTag } from "./components.js";

const MAX_ROWS = 4;

export function renderStrap(announcements, match) {
  const rows = announcements.slice(0, MAX_ROWS);
  const renderRow = (row) => {
    const team = match[row.side];
    const headline = row.player || team.name;
    const subject = row.off
      ? [row.player && h("b.fit.on", h("i"), row.player), h("span.fit.off", h("i"), row.off)]
      : h("b.fit", headline);
    const caption = (row.off || headline !== team.name) && h("span.note.fit", team.name);
    return h(
      `.announcement.${row.side}.${row.kind}`,
      h("i.kit"),
      h(".description", h("h1.fit", h("i"), row.title), caption),
      h(".subject", subject),
      h(
        ".timestamp",
        row.minute && h("span", `${row.minute}′`),
        match.simulated && renderSimulatedTag(),
      ),
    );
  };
  return h("div", { class: rows.length > 2 && "compact" }, rows.map(renderRow));
}
