import { h } from "../shared/hyperscript.js";
import { formatCount, isAttempt, isGoal, isOwnGoal, getLast } from "../shared/football.js";
import { renderPhaseMarks, renderPitch } from "../shared/pitch.js";
import { renderHeading, renderTeamName } from "./components.js";

const TITLES = [
  [isOwnGoal, "Own goal"],
  [(touch) => touch.type === "shot_penalty", "The penalty"],
  [isGoal, "The goal"],
  [isAttempt, "The chance"],
  [() => true, "The move"],
];

export function renderPhaseReplay(touches, match) {
  const { phase, side, seconds } = getLast(touches);
  // A phase may continue after its shot, into another minute.
  const keyAction = getLast(touches.filter(isAttempt)) || getLast(touches);
  const [, title] = TITLES.find(([predicate]) => predicate(keyAction));
  const durationSeconds = Math.round(seconds - touches[0].seconds);
  const caption =
    formatCount(touches.length, "action") + (durationSeconds ? ` · ${durationSeconds} s` : "");
  const animationStyle = `--duration: ${Math.min(touches.length * 0.45, 6)}s`;
  return [
    renderHeading(title, `${keyAction.minute}′`, match),
    h(
      ".replay",
      { key: phase, style: animationStyle },
      renderPitch(title, renderPhaseMarks(touches, side)),
    ),
    h("footer", renderTeamName(match, side), h("span.note", caption)),
  ];
}
