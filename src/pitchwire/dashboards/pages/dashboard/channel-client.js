// The websocket client. It subscribes to exactly the channels that the last render read.

import { applyPatch } from "./json-patch.js";

/** Four missed heartbeats. */
const IDLE_TIMEOUT_MS = 20000;
const MIN_RETRY_DELAY_MS = 250;
const MAX_RETRY_DELAY_MS = 2000;

export const WILDCARD = Symbol("any part of a channel's name");

export function buildChannelName(...segments) {
  const escapeSegment = (segment) =>
    segment.replace(
      /[%/*]/g,
      (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`,
    );
  return segments.map((segment) => (segment === WILDCARD ? "*" : escapeSegment(segment))).join("/");
}

function matchPattern(pattern, name) {
  if (!pattern.includes("*")) return pattern === name;
  const patternSegments = pattern.split("/");
  const nameSegments = name.split("/");
  return (
    patternSegments.length === nameSegments.length &&
    patternSegments.every((segment, i) => segment === "*" || segment === nameSegments[i])
  );
}

export class ChannelClient {
  connected = false;
  /** Consecutive failed connection attempts. */
  failureCount = 0;
  /** Whether the views have been synchronized since the socket connected. */
  isCurrent = false;
  epoch = null;
  #socket;
  #idleTimer;
  #position = null;
  #isCaughtUp = false;
  #readPatterns = new Set();
  /** By pattern: `messages` by channel, and `pendingSnapshots` until the `ready` message. */
  #subscriptions = new Map();
  /** By subscribed channel: the latest view, to which the next patch applies. */
  #latestViews = new Map();

  constructor(url, onChange) {
    this.url = url;
    this.onChange = onChange;
    this.#connect();
  }

  /** Returns a channel's view: undefined while it loads, and null if there is none. */
  getView(...segments) {
    const messages = this.getMessages(...segments);
    return messages && (messages[0]?.data ?? null);
  }

  /** Returns the views of all matching channels; undefined while they load. */
  getViews(...segments) {
    return this.getMessages(...segments)?.map((message) => message.data);
  }

  getMessages(...segments) {
    const pattern = buildChannelName(...segments);
    this.#readPatterns.add(pattern);
    const messages = this.#subscriptions.get(pattern)?.messages;
    return messages && [...messages.values()];
  }

  /**
   * Subscribes to the patterns read since the last call, and drops the rest. Call it after a
   * render.
   */
  syncSubscriptions() {
    const removed = [...this.#subscriptions.keys()].filter(
      (pattern) => !this.#readPatterns.has(pattern),
    );
    const added = [...this.#readPatterns].filter((pattern) => !this.#subscriptions.has(pattern));
    for (const pattern of removed) this.#subscriptions.delete(pattern);
    for (const pattern of added) this.#subscriptions.set(pattern, {});
    for (const name of removed.length ? this.#latestViews.keys() : []) {
      if (!this.#isSubscribed(name)) this.#latestViews.delete(name);
    }
    this.#send("unsubscribe", removed);
    this.#send("subscribe", added, { patches: true });
    this.#readPatterns.clear();
  }

  #isSubscribed(name) {
    return [...this.#subscriptions.keys()].some((pattern) => matchPattern(pattern, name));
  }

  #send(type, channels, fields) {
    if (this.connected && channels.length)
      this.#socket.send(JSON.stringify({ type, channels, ...fields }));
  }

  #connect() {
    this.#socket = Object.assign(new WebSocket(this.url), {
      onopen: () => this.#resume(),
      onmessage: (event) => this.#receive(JSON.parse(event.data)),
      onclose: () => this.#reconnect(),
    });
    this.#resetIdleTimeout();
  }

  #resetIdleTimeout() {
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(() => this.#reconnect(), IDLE_TIMEOUT_MS);
  }

  #resume() {
    this.connected = true;
    this.failureCount = 0;
    const hasAllSnapshots = [...this.#subscriptions.values()].every(
      (entry) => entry.messages && !entry.pendingSnapshots,
    );
    const position = hasAllSnapshots ? this.#position : null;
    this.#send("subscribe", [...this.#subscriptions.keys()], { patches: true, ...position });
  }

  #reconnect() {
    clearTimeout(this.#idleTimer);
    Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.connected = false;
    this.isCurrent = false;
    this.#isCaughtUp = false;
    const delayMs = Math.min(MIN_RETRY_DELAY_MS * 2 ** this.failureCount, MAX_RETRY_DELAY_MS);
    this.failureCount += 1;
    setTimeout(() => this.#connect(), delayMs);
    this.onChange();
  }

  #receive(message) {
    this.#resetIdleTimeout();
    this.epoch = message.epoch ?? this.epoch;
    if (message.channel) this.#storeMessage(message);
    else if (message.type === "subscribed") this.#expectSnapshots(message);
    else if (message.type === "ready") this.#commitSnapshots();
    else if (message.type === "behind") this.#isCaughtUp = false;
    else if (message.type === "error") this.#handleRejection(message);
    if (this.#isCaughtUp && "seq" in message)
      this.#position = { epoch: message.epoch, seq: message.seq };
    this.onChange();
  }

  /** Buffers snapshots until `ready`, so that the old views stay visible and nothing flickers. */
  #expectSnapshots({ channels, resumed }) {
    if (resumed) return;
    this.#isCaughtUp = false;
    this.#position = null;
    for (const entry of channels.map((pattern) => this.#subscriptions.get(pattern))) {
      if (entry) entry.pendingSnapshots = new Map();
    }
  }

  /** Marks rejected channels as empty, so that their readers stop loading. */
  #handleRejection({ error, channels }) {
    if (!channels) console.error(error);
    for (const name of channels ?? []) this.#subscriptions.set(name, { messages: new Map() });
  }

  #commitSnapshots() {
    this.isCurrent = true;
    this.#isCaughtUp = true;
    for (const [pattern, { pendingSnapshots }] of this.#subscriptions) {
      if (pendingSnapshots) this.#subscriptions.set(pattern, { messages: pendingSnapshots });
    }
  }

  #storeMessage(received) {
    const { channel } = received;
    let message = received;
    if (received.type === "patch") {
      // It was sent before the gateway saw an `unsubscribe`. A new subscription gets a snapshot.
      if (!this.#latestViews.has(channel)) return;
      const data = applyPatch(this.#latestViews.get(channel), received.data);
      message = { ...received, type: "update", data };
    }
    this.#latestViews.delete(channel);
    for (const [pattern, entry] of this.#subscriptions) {
      if (!matchPattern(pattern, channel)) continue;
      const messages = entry.pendingSnapshots ?? entry.messages;
      if (message.data === null) {
        messages?.delete(channel);
      } else {
        messages?.set(channel, message);
        this.#latestViews.set(channel, message.data);
      }
    }
  }
}
