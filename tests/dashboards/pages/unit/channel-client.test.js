import assert from "node:assert/strict";
import { test } from "node:test";

import {
  ChannelClient,
  WILDCARD,
  buildChannelName,
} from "../../../../src/pitchwire/dashboards/pages/dashboard/channel-client.js";

const SUBSCRIBE = { type: "subscribe", channels: ["match/*"], patches: true };

/** Returns a client whose socket and timers the test drives. */
function createHarness(context) {
  const timers = new Set();
  const harness = { socket: null };
  context.mock.method(globalThis, "setTimeout", (callback, delayMs) => {
    const timer = { callback, delayMs };
    timers.add(timer);
    return timer;
  });
  context.mock.method(globalThis, "clearTimeout", (timer) => timers.delete(timer));
  globalThis.WebSocket = class {
    sent = [];
    constructor() {
      harness.socket = this;
    }
    send(text) {
      this.sent.push(JSON.parse(text));
    }
    close() {}
  };
  harness.client = new ChannelClient("ws://gateway/ws", () => {});
  harness.readViews = () => harness.client.getViews("match", WILDCARD);
  harness.receive = (message) => harness.socket.onmessage({ data: JSON.stringify(message) });
  harness.receiveView = (id, data, seq) =>
    harness.receive({ type: "update", channel: `match/${id}`, data, epoch: "e1", seq });
  /** Runs the only pending timer, and returns its delay. */
  harness.runTimer = () => {
    assert.equal(timers.size, 1);
    const [timer] = timers;
    timers.clear();
    timer.callback();
    return timer.delayMs;
  };
  harness.reconnect = () => {
    harness.socket.onclose();
    harness.runTimer();
    harness.socket.onopen();
  };
  return harness;
}

/** Returns a harness whose client holds the view "first" of `match/a`, at sequence number 5. */
function createSynchronizedHarness(context) {
  const harness = createHarness(context);
  harness.readViews();
  harness.client.syncSubscriptions();
  harness.socket.onopen();
  harness.receive({ type: "subscribed", channels: ["match/*"], resumed: false });
  harness.receiveView("a", "first", 3);
  harness.receive({ type: "ready", epoch: "e1", seq: 5 });
  return harness;
}

test("buildChannelName escapes separators and keeps wildcards", () => {
  assert.equal(buildChannelName("team", "A/B*%", WILDCARD), "team/A%2FB%2A%25/*");
});

test("ChannelClient resumes from the last sequence number", (context) => {
  const harness = createSynchronizedHarness(context);
  harness.receiveView("a", "second", 6);
  harness.reconnect();
  assert.deepEqual(harness.socket.sent, [{ ...SUBSCRIBE, epoch: "e1", seq: 6 }]);
});

test("ChannelClient applies updates to the old views after a resume", (context) => {
  const harness = createSynchronizedHarness(context);
  harness.reconnect();
  harness.receive({ type: "subscribed", channels: ["match/*"], resumed: true });
  harness.receiveView("b", "second", 6);
  assert.deepEqual(harness.readViews(), ["first", "second"]);
});

test("ChannelClient keeps the old views until new snapshots are complete", (context) => {
  const harness = createSynchronizedHarness(context);
  harness.reconnect();
  harness.receive({ type: "subscribed", channels: ["match/*"], resumed: false });
  harness.receiveView("b", "second", 8);
  assert.deepEqual(harness.readViews(), ["first"]);
  assert.equal(harness.client.isCurrent, false);
  harness.receive({ type: "ready", epoch: "e1", seq: 8 });
  assert.deepEqual(harness.readViews(), ["second"]);
  assert.equal(harness.client.isCurrent, true);
});

test("ChannelClient does not resume after an interrupted snapshot", (context) => {
  const harness = createSynchronizedHarness(context);
  harness.reconnect();
  harness.receive({ type: "subscribed", channels: ["match/*"], resumed: false });
  harness.receiveView("b", "second", 8);
  harness.reconnect();
  assert.deepEqual(harness.socket.sent, [SUBSCRIBE]);
});

test("ChannelClient does not resume while a new subscription has no snapshot", (context) => {
  const harness = createSynchronizedHarness(context);
  harness.readViews();
  harness.client.getView("league", "c");
  harness.client.syncSubscriptions();
  harness.reconnect();
  assert.deepEqual(harness.socket.sent, [{ ...SUBSCRIBE, channels: ["match/*", "league/c"] }]);
});

test("ChannelClient does not advance its position while it is behind", (context) => {
  const harness = createSynchronizedHarness(context);
  harness.receive({ type: "behind" });
  harness.receiveView("a", "second", 9);
  harness.reconnect();
  assert.deepEqual(harness.socket.sent, [{ ...SUBSCRIBE, epoch: "e1", seq: 5 }]);
});

test("ChannelClient removes a view whose data is null", (context) => {
  const harness = createSynchronizedHarness(context);
  harness.receiveView("a", null, 6);
  assert.deepEqual(harness.readViews(), []);
});

test("ChannelClient unsubscribes from patterns that a render did not read", (context) => {
  const harness = createSynchronizedHarness(context);
  harness.client.syncSubscriptions();
  assert.deepEqual(harness.socket.sent.at(-1), { type: "unsubscribe", channels: ["match/*"] });
});

test("ChannelClient doubles its retry delay up to a limit", (context) => {
  const harness = createHarness(context);
  const delays = Array.from({ length: 5 }, () => {
    harness.socket.onclose();
    return harness.runTimer();
  });
  assert.deepEqual(delays, [250, 500, 1000, 2000, 2000]);
});

test("ChannelClient disconnects after the idle timeout", (context) => {
  const harness = createSynchronizedHarness(context);
  assert.equal(harness.runTimer(), 20000);
  assert.equal(harness.client.connected, false);
});

test("ChannelClient applies a patch once for overlapping patterns", (context) => {
  const harness = createSynchronizedHarness(context);
  harness.receiveView("a", [1], 6);
  harness.readViews();
  harness.client.getView("match", "a");
  harness.client.syncSubscriptions();
  harness.receive({ type: "subscribed", channels: ["match/a"], resumed: false });
  const data = [{ op: "add", path: "/-", value: 2 }];
  harness.receive({ type: "patch", channel: "match/a", data, epoch: "e1", seq: 7 });
  harness.receive({ type: "ready", epoch: "e1", seq: 7 });
  assert.deepEqual(harness.readViews(), [[1, 2]]);
  assert.deepEqual(harness.client.getView("match", "a"), [1, 2]);
});

test("ChannelClient ignores a patch that crosses its unsubscription", (context) => {
  const harness = createSynchronizedHarness(context);
  harness.client.syncSubscriptions();
  harness.readViews();
  harness.client.syncSubscriptions();
  const data = [{ op: "add", path: "/rows/-", value: 2 }];
  harness.receive({ type: "patch", channel: "match/a", data, epoch: "e1", seq: 6 });
  assert.equal(harness.readViews(), undefined);
});
