// Caches HTTP responses for synchronous reads during a render. Unread entries are evicted.

const RETRY_DELAY_MS = 2000;

/** Wraps `gateway` so that each `get` starts only when the previous one has settled. */
export function serializeRequests(gateway) {
  let previous = Promise.resolve();
  return {
    get(path, query) {
      const sendRequest = () => gateway.get(path, query);
      previous = previous.then(sendRequest, sendRequest);
      return previous;
    },
  };
}

export class RequestCache {
  #entries = new Map();
  #readNames = new Set();

  constructor(gateway, onChange) {
    this.gateway = gateway;
    this.onChange = onChange;
  }

  /**
   * Returns the entry's latest `data` or `error`, and whether it is `current`. It is refetched when
   * `query` or `version` changes, one request at a time, so a dragged slider queues nothing. A new
   * `revision` seldom changes the response, so the entry stays current while it is revalidated.
   */
  get(name, path, query = {}, version = null, revision = null) {
    this.#readNames.add(name);
    if (!this.#entries.has(name)) this.#entries.set(name, {});
    const entry = this.#entries.get(name);
    const requestKey = JSON.stringify([query, version]);
    const needsRevalidation = entry.error || entry.revision !== revision;
    const needsFetch =
      entry.responseKey !== requestKey ||
      (needsRevalidation && Date.now() > entry.receivedAt + RETRY_DELAY_MS);
    if (needsFetch && !entry.isPending)
      this.#storeResponse(entry, requestKey, revision, this.gateway.get(path, query));
    return { data: entry.data, error: entry.error, current: entry.responseKey === requestKey };
  }

  /** Evicts the entries not read since the last call. Call it after each render. */
  evictUnread() {
    for (const name of this.#entries.keys())
      if (!this.#readNames.has(name)) this.#entries.delete(name);
    this.#readNames.clear();
  }

  async #storeResponse(entry, requestKey, revision, response) {
    entry.isPending = true;
    try {
      entry.data = await response;
      entry.error = null;
    } catch (error) {
      entry.error = error;
    }
    entry.isPending = false;
    entry.responseKey = requestKey;
    entry.receivedAt = Date.now();
    entry.revision = revision;
    this.onChange();
  }
}
