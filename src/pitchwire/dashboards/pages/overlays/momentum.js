import { h } from "../shared/hyperscript.js";
import { SIDES, getLast } from "../shared/football.js";
import { renderHeading } from "./components.js";

const WIDTH = 476;
const HALF_HEIGHT = 68;
const MAX_BAR_HEIGHT = 52;

export function renderMomentum(minutes, match) {
  const minuteWidth = WIDTH / Math.max(getLast(minutes).elapsed, 94);
  const peak = Math.max(0.5, ...minutes.map((minute) => Math.abs(minute.momentum)));
  const marks = minutes.map((minute, index) => {
    const previous = minutes[index - 1] || { elapsed: 0, period: 1 };
    const x = previous.elapsed * minuteWidth;
    const width = Math.max((minute.elapsed - previous.elapsed) * minuteWidth - 1.2, 0);
    const height = (Math.abs(minute.momentum) / peak) * MAX_BAR_HEIGHT;
    const isHome = minute.momentum > 0;
    return [
      previous.period !== minute.period && h("path.interval", { d: `M${x} 0v${2 * HALF_HEIGHT}` }),
      h(`rect.${isHome ? "home" : "away"}`, {
        x,
        y: isHome ? HALF_HEIGHT - height : HALF_HEIGHT,
        width,
        height,
      }),
      minute.home_goals > 0 && h("circle.home", { cx: x + width / 2, cy: 7, r: 6 }),
      minute.away_goals > 0 &&
        h("circle.away", { cx: x + width / 2, cy: 2 * HALF_HEIGHT - 7, r: 6 }),
    ];
  });
  return [
    renderHeading("Momentum", `Model · to ${getLast(minutes).minute}′`, match),
    h(
      ".momentum-chart",
      h(
        ".sides",
        SIDES.map((side) => h("span.fit", match[side].short)),
      ),
      h(
        "svg",
        { width: WIDTH, height: 2 * HALF_HEIGHT },
        marks,
        h("path.level", { d: `M0 ${HALF_HEIGHT}h${WIDTH}` }),
      ),
    ),
  ];
}
