// Football constants, formatters and helpers shared by the dashboard and the overlays.

export const SIDES = ["home", "away"];
export const MAX_BITS = Math.log2(3);
export const SHOOTOUT = 5;
/** Indexed by period number. */
export const PERIOD_START_MINUTES = [0, 0, 45, 90, 105, 120];

export function formatClock(period, seconds) {
  const padTwoDigits = (number) => String(Math.floor(number)).padStart(2, "0");
  return `${padTwoDigits(PERIOD_START_MINUTES[period] + seconds / 60)}:${padTwoDigits(seconds % 60)}`;
}

/** Returns the minute in progress in football notation: "46", or "90+2". */
export function formatMinute(period, seconds) {
  const minute = PERIOD_START_MINUTES[period] + Math.floor(seconds / 60) + 1;
  const periodEndMinute = PERIOD_START_MINUTES[period + 1];
  return minute > periodEndMinute
    ? `${periodEndMinute}+${minute - periodEndMinute}`
    : String(minute);
}

export function formatSigned(value, digits = 0) {
  const magnitude = Math.abs(value).toFixed(digits);
  return Number(magnitude) === 0 ? magnitude : `${value > 0 ? "+" : "−"}${magnitude}`;
}

export const formatCount = (count, singular, plural = `${singular}s`) =>
  `${count} ${count === 1 ? singular : plural}`;
const isShot = (action) => action.type.startsWith("shot");
export const isOwnGoal = (action) => action.result === "owngoal";
export const isAttempt = (action) => isShot(action) || isOwnGoal(action);
export const isGoal = (action) =>
  isOwnGoal(action) || (isShot(action) && action.result === "success");
export const clampValue = (value, low, high) => Math.min(Math.max(value, low), high);
export const getLast = (items) => items[items.length - 1];

export function formatIdentifier(name) {
  const spaced = name.replace(/[-_]/g, " ");
  return spaced.charAt(0).toUpperCase() + spaced.slice(1);
}

/** Groups adjacent `items` for which `getKey` returns the same value. */
export function groupConsecutive(items, getKey) {
  const runs = [];
  items.forEach((item, i) => {
    if (i === 0 || getKey(item) !== getKey(items[i - 1])) runs.push([]);
    getLast(runs).push(item);
  });
  return runs;
}

/** Some sources give only the letter. */
export const formatGroupName = (group) => (group.length <= 2 ? `Group ${group}` : group);

/** Splits `rows` by stage and group. A plain league is one section, whose `name` is null. */
export function splitTableSections(rows) {
  const sections = groupConsecutive(rows, (row) => JSON.stringify([row.stage, row.group]));
  const hasSeveralStages = rows.some((row) => row.stage !== rows[0].stage);
  return sections.map((sectionRows) => {
    const { stage, group } = sectionRows[0];
    return {
      name: group ? formatGroupName(group) : hasSeveralStages ? stage : null,
      rows: sectionRows,
    };
  });
}

/** A final or a third-place match has no next round to go through to. */
export const describeTieObjective = (stage) =>
  /^(grand )?final$|place/i.test(stage) ? "win" : "go through";
