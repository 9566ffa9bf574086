// A match's withdrawn and changed goals, red cards and results, and the tags that show them.

import { h } from "../shared/hyperscript.js";
import { channelClient, requests, serialRequests } from "./store.js";
import { buildChannelName } from "./channel-client.js";
import { formatCorrection, joinLabels } from "./format.js";
import { renderTag } from "./widgets.js";

const MAX_REVISION_TAGS = 3;

const isWithdrawal = ({ withdrawn, restored }) => withdrawn && !restored;

/** Corrections change only with the incidents or the result, so those version the request. */
export function getCorrections({ competition, match, incidents, official }, client = requests) {
  const name = `corrections ${buildChannelName(competition, match)}`;
  const version = [channelClient.epoch, incidents, official];
  return client.get(name, "/api/corrections", { competition, match }, version).data ?? [];
}

/** Returns the corrections made before `period` and `seconds` of the match clock. */
export function filterCorrectionsBefore(corrections, { period, seconds }) {
  return corrections.filter(
    ({ match_time: time }) => time && (time.period - period || time.seconds - seconds) < 0,
  );
}

/** Renders every withdrawal and the latest other corrections. Equal texts share a tag. */
export function renderCorrectionTags(corrections, summary) {
  const revisions = corrections.filter((item) => !isWithdrawal(item)).slice(-MAX_REVISION_TAGS);
  const visible = corrections.filter((item) => isWithdrawal(item) || revisions.includes(item));
  return [...Map.groupBy(visible, (item) => formatCorrection(item, summary))].map(
    ([text, { length }]) => renderTag(length > 1 ? `${text} ×${length}` : text, "warning"),
  );
}

/** Renders a matchday tile's line of overturned goals. Returns null if there are none. */
export function renderOverturnedGoals(summary) {
  const goals = getCorrections(summary, serialRequests).filter(
    (item) => item.kind === "goal" && isWithdrawal(item),
  );
  if (!goals.length) return null;
  const [{ side, minute }] = goals;
  const text =
    goals.length > 1
      ? `${goals.length} goals overturned`
      : `Goal overturned: ${joinLabels(summary[side], minute && `${minute}′`)}`;
  const details = goals.map((goal) => formatCorrection(goal, summary)).join("\n");
  return h("p.context.overturned", renderTag(text, "warning", details));
}
