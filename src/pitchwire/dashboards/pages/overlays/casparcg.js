// Adapts CasparCG's update, play, next and stop calls to the OGraf element.

import { createGraphicClass } from "./element.js";

export function serveCasparCG(options, css) {
  customElements.define("pitchwire-graphic", createGraphicClass(options, css));
  const element = document.body.appendChild(document.createElement("pitchwire-graphic"));
  element.load({ data: {} });
  let latestAction = null;

  /** CasparCG keeps rendering a stopped template until it calls the `remove` that CasparCG adds. */
  async function removeIfStopped(action) {
    latestAction = action;
    const { currentStep } = await action;
    if (action === latestAction && currentStep === undefined && window.remove) window.remove();
  }

  window.update = (text) => element.updateAction({ data: parseTemplateData(text) });
  window.play = () => removeIfStopped(element.playAction({ goto: 0 }));
  window.next = () => removeIfStopped(element.playAction({ delta: 1 }));
  window.stop = () => removeIfStopped(element.stopAction({}));
  return element;
}

/** Parses JSON, or <templateData><componentData id="NAME"><data id="text" value="…"/>. */
function parseTemplateData(text) {
  try {
    return text.trim().startsWith("<") ? parseXmlFields(text) : JSON.parse(text);
  } catch {
    return {}; // A malformed update must not change what is on air.
  }
}

function parseXmlFields(text) {
  const xml = new DOMParser().parseFromString(text.trim(), "text/xml");
  const fields = {};
  for (const data of xml.querySelectorAll("componentData > data")) {
    fields[data.parentNode.getAttribute("id")] = data.getAttribute("value");
  }
  return fields;
}
