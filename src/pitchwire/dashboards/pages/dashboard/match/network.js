// The pass network of the eleven players on the pitch.

import { h } from "../../shared/hyperscript.js";
import { clampValue, formatCount } from "../../shared/football.js";
import { PITCH_LENGTH, renderPitch, toScreenPoint } from "../../shared/pitch.js";
import { renderCard } from "../widgets.js";

/** More edges than this obscure the strongest ones. */
const MAX_PAIRS = 18;
const CHARACTER_WIDTH = 1.25;
const LINE_HEIGHT = 2.6;

export function renderNetworkCard({ numbers, summary }, side) {
  const network = numbers && numbers[side].network;
  const data = network?.players.length === 0 ? null : network;
  const title = `${summary[side]}: pass network`;
  const description = `Those on the pitch, each at the mean place of their touches, attacking to the ${side === "home" ? "right" : "left"}. Lines join the pairs with most passes.`;
  return renderCard({ title, description, data }, ({ players, passes }) => {
    const maxTouches = Math.max(...players.map(({ touches }) => touches));
    const nodes = players.map((player) => ({
      ...player,
      point: toScreenPoint(player.x, player.y, side),
      radius: 1 + 1.5 * Math.sqrt(player.touches / maxTouches),
    }));
    return h(
      `.narrow.network.${side}`,
      renderPitch(title, renderEdges(nodes, passes), nodes.map(renderNode), renderLabels(nodes)),
    );
  });
}

function renderEdges(nodes, passes) {
  const pairs = nodes
    .flatMap((node, i) =>
      nodes.slice(0, i).map((other, j) => [node, other, passes[i][j] + passes[j][i]]),
    )
    .filter(([, , count]) => count > 0)
    .sort((a, b) => b[2] - a[2])
    .slice(0, MAX_PAIRS);
  return pairs.map(([node, other, count]) =>
    h(
      "path.pair",
      { d: `M${node.point}L${other.point}`, style: `--share: ${count / pairs[0][2]}` },
      h("title", `${node.player} and ${other.player}: ${formatCount(count, "pass", "passes")}`),
    ),
  );
}

function renderNode({ player, touches, point: [cx, cy], radius }) {
  const title = h("title", `${player}: ${formatCount(touches, "touch", "touches")}`);
  return h("circle.node", { cx, cy, r: radius }, title);
}

/** Nodes often coincide, so each label goes on the side of its node with the least overlap. */
function renderLabels(nodes) {
  const occupiedBoxes = nodes.map(({ point: [x, y], radius }) => ({
    x,
    y,
    rx: radius,
    ry: radius,
  }));
  const computeOverlap = (a, b) =>
    Math.max(a.rx + b.rx - Math.abs(a.x - b.x), 0) * Math.max(a.ry + b.ry - Math.abs(a.y - b.y), 0);
  const sumOverlaps = (box) =>
    occupiedBoxes.reduce((sum, other) => sum + computeOverlap(box, other), 0);
  return nodes.map(({ player, point: [x, y], radius }) => {
    const name = player.replace(/^\p{L}\. /u, "").replace(/^(.{15}).{2,}/u, "$1…");
    const rx = (name.length * CHARACTER_WIDTH) / 2;
    const ry = LINE_HEIGHT / 2;
    const offsetX = radius + rx + 0.5;
    const offsetY = radius + ry + 0.2;
    const boxes = [
      [0, offsetY],
      [0, -offsetY],
      [offsetX, 0],
      [-offsetX, 0],
    ].map(([dx, dy]) => ({ x: clampValue(x + dx, rx, PITCH_LENGTH - rx), y: y + dy, rx, ry }));
    const best = boxes.reduce((a, b) => (sumOverlaps(b) < sumOverlaps(a) ? b : a));
    occupiedBoxes.push(best);
    return h("text.player", { x: best.x, y: best.y + 0.8 }, name);
  });
}
