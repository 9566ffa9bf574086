// Components shared by the graphics.

import { h } from "../shared/hyperscript.js";

const MIN_RETRY_DELAY_MS = 1000;
const MAX_RETRY_DELAY_MS = 30000;

export const renderSimulatedTag = () => h("span.tag", "Simulated");

export function renderHeading(title, note, match) {
  const simulatedTag = match.simulated && renderSimulatedTag();
  return h("header", h("h1.fit", title), h("span.note.fit", note), simulatedTag);
}

/** The image is hidden until it loads, so a dead link puts no broken image on air. */
export function renderCrest({ crest: src }) {
  const markLoaded = (event) => event.target.classList.add("loaded");
  return (
    src && h("img.crest", { key: src, src, alt: "", onload: markLoaded, onerror: retryImageLoad })
  );
}

function retryImageLoad({ target: image }) {
  image.retryDelayMs = Math.min(image.retryDelayMs * 2 || MIN_RETRY_DELAY_MS, MAX_RETRY_DELAY_MS);
  setTimeout(() => image.isConnected && image.setAttribute("src", image.src), image.retryDelayMs);
}

export function renderTeamName(match, side) {
  return h(
    `.team.${side}`,
    h("i.swatch"),
    renderCrest(match[side]),
    h("span.fit", match[side].name),
  );
}
