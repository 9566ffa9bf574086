// The dashboard's gateway clients, and the selectors that several pages share.

import { Gateway } from "../shared/gateway.js";
import { WILDCARD, ChannelClient } from "./channel-client.js";
import { requestRender, requestThrottledRender } from "./render-scheduler.js";
import { RequestCache, serializeRequests } from "./request-cache.js";
import { storeReadToken, extractToken } from "./token.js";

const NOTICE_DURATION_MS = 8000;
const READ_ONLY_MESSAGE = "That needs the write token. Open the page as /?token=WRITE_TOKEN.";

export const gateway = new Gateway(location.origin, extractToken());
if (gateway.token) storeReadToken(gateway);
export const channelClient = new ChannelClient(
  gateway.buildUrl("/ws").replace(/^http/, "ws"),
  requestThrottledRender,
);
export const requests = new RequestCache(gateway, requestThrottledRender);
/** For one request per tile: the gateway queues few reads of stored matches, and rejects more. */
export const serialRequests = new RequestCache(serializeRequests(gateway), requestThrottledRender);

let commandCount = 0;
let errorNotice = null;
let selectedCompetition = null;
let gatewayClock = { now: null, offsetSeconds: 0 };

/** Posts a command, shows any error, and invalidates every `pollEndpoint` response. */
export async function postCommand(path, body, query) {
  await gateway
    .post(path, body, query)
    .catch(({ status, message }) => showError(status === 401 ? READ_ONLY_MESSAGE : message));
  commandCount += 1;
  requestRender();
}

export function showError(message) {
  errorNotice = { message, expiresAt: Date.now() + NOTICE_DURATION_MS };
  requestRender();
}

export const getErrorMessage = () => errorNotice?.expiresAt > Date.now() && errorNotice.message;

export function pollEndpoint(name, path, query, intervalSeconds = 2) {
  const pollIndex = channelClient.connected && Math.floor(Date.now() / 1000 / intervalSeconds);
  return requests.get(name, path, query, [commandCount, pollIndex]);
}

export const getReplayStatus = () => pollEndpoint("status", "/api/replay");
export const getChannelDeclarations = () => pollEndpoint("channels", "/api/channels", {}, 5).data;

/** Returns a client with the read token, for URLs that users can copy. Undefined while loading. */
export function getReadOnlyGateway() {
  const access = requests.get("access", "/api/access", {}, channelClient.connected).data;
  return access && new Gateway(gateway.origin, access.read_token);
}

/** Returns the seconds since the gateway's `timestamp`, corrected for clock skew. */
export function getAgeSeconds(timestamp) {
  const now = getReplayStatus().data?.now;
  if (now && now !== gatewayClock.now)
    gatewayClock = { now, offsetSeconds: now - Date.now() / 1000 };
  return Math.max(Date.now() / 1000 + gatewayClock.offsetSeconds - timestamp, 0);
}

export function listCompetitions() {
  return channelClient
    .getViews("competition", WILDCARD)
    ?.sort((a, b) => a.competition.localeCompare(b.competition));
}

export const countMatchesInPlay = ({ matches }) => (matches.live ?? 0) + (matches.break ?? 0);

/**
 * Returns the competition `name`, or null if it is unknown. Without `name`, returns the last
 * selected one, or the one with most matches in play. Undefined while loading.
 */
export function selectCompetition(name) {
  const competitions = listCompetitions();
  const findByName = (expectedName) =>
    competitions.find((item) => item.competition === expectedName);
  if (!competitions) return undefined;
  const competition = name
    ? findByName(name)
    : (findByName(selectedCompetition) ??
      competitions.sort((a, b) => countMatchesInPlay(b) - countMatchesInPlay(a))[0]);
  selectedCompetition = competition?.competition ?? selectedCompetition;
  return competition ?? null;
}

/** Parses each kick-off once, not once per comparison: a page sorts a whole season on every render. */
export function listFixtures(name) {
  return channelClient
    .getViews("match", name, WILDCARD, "summary")
    ?.map((summary) => ({ summary, time: Date.parse(summary.kickoff) }))
    .sort((a, b) => a.time - b.time || a.summary.match.localeCompare(b.summary.match))
    .map(({ summary }) => summary);
}

export function getPrototypes() {
  return requests.get("prototypes", "/api/prototypes", {}, channelClient.epoch).data;
}
