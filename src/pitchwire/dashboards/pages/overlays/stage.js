// The 1920 × 1080 stage that holds the graphics, scaled to its host element.

import { h } from "../shared/hyperscript.js";
import { SIDES } from "../shared/football.js";
import { render } from "../vendor/preact/preact.js";
import { RunningClock } from "./clock.js";
import { RENDERERS } from "./renderers.js";

const RENDER_INTERVAL_MS = 100;
const MIN_FONT_SCALE = 0.58;

export class Stage {
  constructor(root, names, isOperated) {
    this.root = root;
    this.names = names;
    this.isOperated = isOperated;
    this.resizeObserver = new ResizeObserver(() => this.render());
    this.fitKeys = new WeakMap();
    this.close();
  }

  open(css) {
    this.css = css;
    this.resizeObserver.observe(this.root.host);
    clearInterval(this.renderTimer);
    this.renderTimer = setInterval(() => this.render(), RENDER_INTERVAL_MS);
    this.render();
  }

  close() {
    clearInterval(this.renderTimer);
    this.resizeObserver.disconnect();
    this.css = null;
    this.playing = false;
    this.desk = { shown: [] };
    this.rows = {};
    this.covered = [];
    this.frozen = false;
    this.clock = new RunningClock();
    this.renderCache = new Map();
    this.isFallback = false;
    render(null, this.root);
  }

  update(changes) {
    Object.assign(this, changes);
    this.render();
  }

  /**
   * If `frame` is null or has no rows, the current rows stay, provided they are the on-air match's.
   */
  receive(frame) {
    const { desk = this.desk, rows: readyRows, covered, holding } = frame || {};
    const needsFallback = this.isFallback || !this.isShowingMatch(desk.on_air);
    const rows = readyRows || (needsFallback && frame && frame.fallback_rows);
    if (!rows) this.clock.markDisconnected();
    if (!rows || (this.frozen && this.clock.row)) return this.update({ desk });
    if (rows["score-bug"].length) this.clock.set(rows["score-bug"][0], holding || desk.frozen);
    if (this.frozen) this.clock.pause();
    this.update({ desk, rows, covered, isFallback: !readyRows });
  }

  isShowingMatch(onAir) {
    const [score] = this.rows["score-bug"] || [];
    return Boolean(
      score && onAir && score.competition === onAir.competition && score.match === onAir.match,
    );
  }

  freeze(frozen) {
    this.frozen = frozen;
    if (frozen) this.clock.pause();
  }

  render() {
    if (!this.css) return;
    const [score] = this.rows["score-bug"] || [];
    const match = score && this.buildMatch(score);
    const { clientWidth, clientHeight } = this.root.host;
    const scale = Math.min(clientWidth / 1920, clientHeight / 1080) || 1;
    const theme = (this.fields.theme || this.desk.theme) === "light" ? "light" : "dark";
    const stage = h(
      `.stage.${theme}`,
      { class: this.instant ? "instant" : "", style: `transform: scale(${scale})` },
      this.names.map((name) => this.renderGraphic(name, match)),
    );
    render([h("style", this.css), stage], this.root);
    for (const element of this.root.querySelectorAll(".fit")) this.fitText(element);
  }

  /** A graphic without rows animates out, showing its last rendered content meanwhile. */
  renderGraphic(name, match) {
    const rows = match ? this.rows[name] || [] : [];
    const cacheKey = rows.length && JSON.stringify([rows, match]);
    const cached = this.renderCache.get(name) || {};
    if (cacheKey && cacheKey !== cached.cacheKey) {
      const style = SIDES.map((side) => `--${side}: ${match[side].colour}`).join("; ");
      this.renderCache.set(name, { cacheKey, style, content: RENDERERS[name](rows, match) });
    }
    const { content, style } = this.renderCache.get(name) || {};
    const isTakenIn = this.desk.shown.includes(name) && !this.covered.includes(name);
    const isVisible = this.playing && (!this.isOperated || isTakenIn);
    return h(
      `section.graphic.${name}`,
      { class: isVisible && cacheKey ? "in" : "", style },
      content,
    );
  }

  /** Returns the renderers' `match`. A playout system's fields override the operator's branding. */
  buildMatch(score) {
    const buildTeam = (side) => {
      const getField = (name) => this.fields[`${side}_${name}`];
      const colour = /^#[0-9a-f]{6}$/i.test(getField("colour")) && getField("colour");
      return {
        name: getField("name") || score[side],
        short: getField("short") || score[`${side}_short`],
        colour: colour || score[`${side}_colour`],
        crest: this.gateway.resolveImageUrl(getField("crest") || score[`${side}_crest`]),
      };
    };
    const { simulated, status, stage } = score;
    const clock = this.clock.format();
    return { home: buildTeam("home"), away: buildTeam("away"), simulated, status, stage, clock };
  }

  /** Reduces the font size until the text fits. At MIN_FONT_SCALE, CSS adds an ellipsis. */
  fitText(element) {
    const getFitKey = () => `${element.clientWidth} ${element.textContent}`;
    if (this.fitKeys.get(element) === getFitKey()) return;
    element.style.fontSize = "";
    const baseFontSize = parseFloat(getComputedStyle(element).fontSize);
    for (
      let fontScale = 0.95;
      fontScale > MIN_FONT_SCALE && isOverflowing(element);
      fontScale -= 0.05
    ) {
      element.style.fontSize = `${baseFontSize * fontScale}px`;
    }
    this.fitKeys.set(element, getFitKey());
  }
}

/** `scrollWidth` is rounded, and a fraction of a pixel is enough for an ellipsis. */
function isOverflowing(element) {
  const range = document.createRange();
  range.selectNodeContents(element);
  return range.getBoundingClientRect().width > element.getBoundingClientRect().width + 0.01;
}
