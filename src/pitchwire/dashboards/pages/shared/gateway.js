// The HTTP client for a gateway.

const TIMEOUT_MS = 60000;

export class Gateway {
  /** Behind a proxy, `origin` may end in a path. */
  constructor(origin, token) {
    this.origin = origin;
    this.token = token;
  }

  /** The token goes in the query, as a header would need a CORS preflight from another origin. */
  buildUrl(path, query = {}) {
    const url = new URL(`.${path}`, this.origin.replace(/\/?$/, "/"));
    for (const [name, values] of Object.entries({ ...query, token: this.token || [] })) {
      for (const value of [values].flat()) url.searchParams.append(name, value);
    }
    return url.href;
  }

  get(path, query, timeoutMs = TIMEOUT_MS) {
    return fetchJson(this.buildUrl(path, query), {}, timeoutMs);
  }

  post(path, body, query) {
    return fetchJson(
      this.buildUrl(path, query),
      { method: "POST", body: JSON.stringify(body) },
      TIMEOUT_MS,
    );
  }

  /** An uploaded crest is a gateway path. Any other URL is external and must not get the token. */
  resolveImageUrl(imageUrl) {
    return imageUrl.startsWith("/api/") ? this.buildUrl(imageUrl) : imageUrl;
  }
}

function throwUnreachable() {
  throw new Error("The gateway did not answer.");
}

async function fetchJson(url, options, timeoutMs) {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), timeoutMs);
  try {
    const response = await fetch(url, { ...options, signal: controller.signal }).catch(
      throwUnreachable,
    );
    const body = await response.json().catch(throwUnreachable); // Such as a proxy's error page.
    if (!response.ok) throw Object.assign(new Error(body.error), { status: response.status });
    return body;
  } finally {
    clearTimeout(timer);
  }
}
