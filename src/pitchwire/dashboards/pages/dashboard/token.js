// Reads the access token from the URL and removes it at once, as users share URLs.

const STORAGE_KEY = "pitchwire token";

/** Returns the URL's token, else this tab's stored token, else an earlier visit's read token. */
export function extractToken() {
  const url = new URL(location.href);
  const urlToken = url.searchParams.get("token");
  url.searchParams.delete("token");
  history.replaceState(null, "", url);
  try {
    if (urlToken) sessionStorage.setItem(STORAGE_KEY, urlToken);
    return sessionStorage.getItem(STORAGE_KEY) ?? localStorage.getItem(STORAGE_KEY);
  } catch {
    return urlToken; // Storage is blocked.
  }
}

/** Stores the read token for new tabs and bookmarks. The write token never outlives its tab. */
export async function storeReadToken(gateway) {
  try {
    const { read_token: token } = await gateway.get("/api/access");
    if (token) localStorage.setItem(STORAGE_KEY, token);
  } catch {
    // This tab does not need the stored token, and reports an invalid token itself.
  }
}
