// The overlay as a web page: /overlay for every graphic, and /overlay/NAME for one.

import { serveCasparCG } from "./casparcg.js";
import { RENDERERS, OPERATOR_ONLY_GRAPHICS } from "./renderers.js";

const query = new URLSearchParams(location.search);
const name = location.pathname.split("/")[2];
const takeMode = query.get("take") || "operator";
const graphicNames = Object.keys(RENDERERS).filter(
  (candidate) => takeMode === "operator" || !OPERATOR_ONLY_GRAPHICS.includes(candidate),
);

/** Retries indefinitely, as a browser source runs unattended and is never reloaded. */
async function fetchStylesheet() {
  const response = await fetch("/pages/overlays/graphics.css").catch(() => null);
  if (response && response.ok) return response.text().catch(fetchStylesheet);
  return new Promise((resolve) => setTimeout(resolve, 1000)).then(fetchStylesheet);
}

const graphic = serveCasparCG(
  {
    names: name ? [name] : graphicNames,
    data: { gateway: location.origin, token: query.get("token"), theme: query.get("theme") },
    isOperated: takeMode === "operator",
    preview: { competition: query.get("competition") || [], match: query.get("match") || [] },
  },
  fetchStylesheet(),
);
if (takeMode !== "playout") graphic.playAction({});
