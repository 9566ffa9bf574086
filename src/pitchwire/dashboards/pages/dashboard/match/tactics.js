// The tactics that each side has used in this match, compared with its baseline.

import { h } from "../../shared/hyperscript.js";
import { SIDES } from "../../shared/football.js";
import { formatDate, formatDecimal } from "../format.js";
import { renderCard, renderDataTable, renderSwatch, renderTag } from "../widgets.js";

const MAX_TACTICS = 5;

export function renderCatalogueTags(source) {
  return [
    source?.learnt &&
      renderTag(
        "Learnt",
        "",
        `From the matches of ${formatDate(source.first_kickoff)} to ${formatDate(source.last_kickoff)}`,
      ),
    source?.hindsight &&
      renderTag("Hindsight", "", "The catalogue holds matches that were still to come"),
    source?.conceded && renderTag("Conceded"),
  ];
}

export function renderTacticsCard({ tactics, summary }) {
  const description = tactics?.catalogue.conceded
    ? "The opponents' phases recognised as what each team is known to concede, against how many are usual."
    : "Phases recognised as each team's known tactics, against how many their habit would give.";
  const tags = renderCatalogueTags(tactics?.catalogue);
  const renderSideTactics = (side) => {
    const rows = [...tactics[side].tactics]
      .sort((a, b) => b.phases - a.phases)
      .slice(0, MAX_TACTICS);
    const columns = [
      [
        [renderSwatch(side), tactics.catalogue.conceded && "Against ", summary[side]],
        (row) => row.name,
        "text",
      ],
      ["Phases", (row) => h("b", row.phases)],
      ["Usual", (row) => formatDecimal(row.expected, 1)],
      ["Shots", (row) => row.shots],
    ];
    return renderDataTable(columns, rows);
  };
  const data = tactics && (tactics.home || tactics.away ? tactics : null);
  return renderCard({ title: "Tactics today", description, data, tags }, () =>
    h(".breakdowns", SIDES.filter((side) => tactics[side]).map(renderSideTactics)),
  );
}
