// The operator console's requests. It shows only state read back, with no optimistic updates.

import { showError, channelClient, gateway, requests } from "../store.js";
import { requestRender } from "../render-scheduler.js";

let sentCount = 0;
let completedCount = 0;
/** Requests are serialized, as two connections could deliver them in either order. */
let lastRequest = Promise.resolve();

export const isSaving = () => sentCount > completedCount;

/** Queues a POST. Resolves to the response, or to null after showing the error. */
export async function enqueuePost(path, body = {}, query = {}) {
  sentCount += 1;
  requestRender();
  lastRequest = lastRequest
    .then(() => gateway.post(path, body, query))
    .then((response) => {
      showError(null); // An earlier error no longer describes the desk.
      return response;
    })
    .catch(({ message }) => {
      showError(`Not saved: ${message}`);
      return null;
    });
  const result = await lastRequest;
  completedCount += 1;
  requestRender();
  return result;
}

const REPEATABLE_COMMANDS = ["clock/nudge", "undo"];
/** Response promises by request key. */
const pendingCommands = new Map();

/**
 * Sends the command `name` for `matchKey`. While it is pending an identical one is dropped: it
 * would be queued, and could then arrive too late for the gateway to detect it as a duplicate.
 */
export function sendCommand(name, fields, matchKey) {
  const body = { ...fields, ...matchKey };
  const sendRequest = () => enqueuePost(`/api/desk/${name}`, body);
  if (REPEATABLE_COMMANDS.includes(name)) return sendRequest();
  const key = JSON.stringify([name, body]);
  if (!pendingCommands.has(key)) {
    const response = sendRequest().finally(() => pendingCommands.delete(key));
    pendingCommands.set(key, response);
  }
  return pendingCommands.get(key);
}

export const updateGraphics = (fields) => enqueuePost("/api/graphics", fields);

/** Refetches `path` after each POST, every `intervalSeconds`, and when `version` changes. */
export function pollSavedState(name, path, query, intervalSeconds, version = null) {
  const pollIndex = channelClient.connected && Math.floor(Date.now() / 1000 / intervalSeconds);
  return requests.get(name, path, query, [completedCount, pollIndex, version]);
}

/**
 * Returns the attributes of a field that reverts to `value` if `save` resolves to a falsy value.
 */
export function buildEditAttributes(value, save) {
  const handleChange = async ({ target }) => {
    const enteredValue = target.value;
    if (!(await save(enteredValue)) && target.value === enteredValue)
      target.value = target.dataset.saved;
  };
  return { value, "data-saved": value, onchange: handleChange };
}

/**
 * Returns why the `graphics` and the `match` controls are disabled; false where they are enabled.
 */
export function getDisabledReasons() {
  const access = requests.get("access", "/api/access", {}, channelClient.connected).data;
  const graphics =
    !access?.may_write && "You can only watch. Open the page as /?token=WRITE_TOKEN to work it.";
  const readOnlyReason =
    !access?.takes_records && "This gateway only reads. Start it with --kafka to correct a match.";
  return { graphics, match: graphics || readOnlyReason };
}
