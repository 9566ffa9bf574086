// Charts of the forecast's history through the season, ending at the current forecast.

import { updateQueryParams, getQueryParam } from "../router.js";
import { computeAxis, renderChart } from "../chart.js";
import { formatBits, formatDate, formatPercent, formatShortDate } from "../format.js";
import { renderCard, renderSelect, renderTag } from "../widgets.js";
import { formatPrizeProbability, formatProbabilityList, getPrizeLabel } from "./probabilities.js";

const MIN_SERIES = 4;
const MAX_SERIES = 8;
const MIN_CONTENDER_PROBABILITY = 0.15;
const ENTROPY_LABELS = { title_entropy: "Title race", relegation_entropy: "Relegation fight" };

/**
 * Returns the x axis and a point builder for both charts. The last point is `forecast` itself, so
 * that the charts agree with the other cards. A cup has no `roundCount`, and its axis shows dates.
 */
export function buildForecastHistory(forecast, history, roundCount) {
  const last = history.rounds.at(-1);
  const hasNewResults = forecast.provisional || forecast.basis.results > last.matches;
  const formatRound = ({ round, on: date }) =>
    round === 0
      ? "Before the start"
      : `${roundCount ? `Round ${round}, ` : ""}${formatDate(`${date}T12:00`)}`;
  const past = history.rounds.slice(0, hasNewResults ? undefined : -1);
  const now = {
    round: last.round + Number(hasNewResults),
    label: hasNewResults ? "Now" : formatRound(last),
  };
  const end = Math.max(roundCount ?? 0, now.round);
  const ticks = computeAxis([0, end]).ticks.flatMap(([round]) => {
    const date = history.rounds.find((point) => point.round === round)?.on;
    if (!roundCount) return date ? [[round, formatShortDate(`${date}T12:00`)]] : [];
    return Number.isInteger(round) && round <= end ? [[round, round]] : [];
  });
  return {
    forecast,
    history,
    x: { min: history.rounds[0].round, max: end, ticks, title: roundCount && "Round" },
    buildPoints: (getValue, latest, getText, latestText) => [
      ...past.map((point) => [
        point.round,
        getValue(point) ?? null,
        formatRound(point),
        getText?.(point),
      ]),
      [now.round, latest, now.label, latestText],
    ],
  };
}

export function renderRaceCard({ forecast, history, x, buildPoints }, height) {
  const { prizes } = forecast;
  const defaultPrize = prizes.find(({ kind }) => kind === "title") ?? prizes[0];
  const names = prizes.map(({ name }) => name);
  const name = getQueryParam("race", [defaultPrize.name, ...names]);
  const options = prizes.map((prize) => [prize.name, getPrizeLabel(prize)]);
  const tools =
    names.length > 1 && renderSelect("Prize", options, name, (race) => updateQueryParams({ race }));
  const textsByPoint = new Map(
    history.rounds.map((point) => [point, formatProbabilityList(point.prizes[name] ?? [])]),
  );
  const teamSeries = forecast.teams.map((row) => {
    const index = history.teams.indexOf(row.team);
    const points = buildPoints(
      (point) => point.prizes[name]?.[index],
      row.prizes[name],
      (point) => textsByPoint.get(point)[index],
      formatPrizeProbability(forecast, row, name),
    );
    return {
      name: row.team,
      points,
      now: row.prizes[name],
      peak: Math.max(...points.map((point) => point[1])),
    };
  });
  const series = selectContenders(teamSeries).map((item) => ({
    ...item,
    format: (_, text) => text,
  }));
  const description = `Each point is the forecast as it could have been made that day, from ${history.runs.toLocaleString("en-GB")} runs. The lines are the main contenders.`;
  const title = names.length > 1 ? "The race" : `The race: ${getPrizeLabel(defaultPrize)}`;
  return renderCard(
    { title, description, data: history, tags: renderTag("Model"), tools, kind: "race" },
    () =>
      renderChart({
        label: "The race",
        x,
        y: buildPercentAxis(Math.max(...series.map(({ peak }) => peak))),
        series,
        height,
      }),
  );
}

function buildPercentAxis(peak) {
  const { max, ticks } = computeAxis([0, peak]);
  return { min: 0, max, ticks: ticks.map(([share]) => [share, formatPercent(share)]) };
}

/**
 * Selects teams by current plus peak probability. Hues go by name, so a new leader changes none.
 */
function selectContenders(teamSeries) {
  const ranked = teamSeries.toSorted((a, b) => b.peak + b.now - a.peak - a.now);
  const selected = ranked
    .filter(({ peak }, i) => i < MIN_SERIES || peak >= MIN_CONTENDER_PROBABILITY)
    .slice(0, MAX_SERIES);
  const hues = selected.map(({ name }) => name).sort();
  return selected
    .sort((a, b) => b.now - a.now)
    .map((item, i) => ({ ...item, kind: `hue-${hues.indexOf(item.name)}${i ? "" : " leader"}` }));
}

export function renderEntropyCard({ forecast, history, x, buildPoints }, height) {
  const series = Object.entries(ENTROPY_LABELS)
    .filter(([field]) => forecast[field] !== null)
    .map(([field, name]) => ({
      name,
      kind: field === "title_entropy" ? "hue-title" : "hue-relegation",
      format: formatBits,
      points: buildPoints((point) => point[field], forecast[field]),
    }));
  if (!series.length) return null;
  const y = computeAxis([0, ...series.flatMap(({ points }) => points.map((point) => point[1]))], 4);
  const title = "How open it is";
  const relegationText = forecast.relegation_entropy === null ? "" : ", and of which teams go down";
  const description = `The entropy of who comes first${relegationText}: 0 bits once it is settled, 1 for two level rivals, 2 for four.`;
  return renderCard({ title, description, data: history }, () =>
    renderChart({ label: title, x, y, series, height }),
  );
}
