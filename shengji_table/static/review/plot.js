// A small line graph. Points run from 0 to 1 each way; its labels are text, so that zoom enlarges them.
import { el } from "../core/dom.js";

/** @typedef {{ x: number, y: number }} Point */

/** @param {Point[]} points */
export function line(points) {
  const path = points.map(({ x, y }) => `${100 * x},${100 * (1 - y)}`).join(" ");
  const picture = { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true };
  return el("svg", picture, el("polyline", { points: path }));
}

/** @param {Point} point */
export const placed = ({ x, y }) => ({ left: `${100 * x}%`, top: `${100 * (1 - y)}%` });

/**
 * @param {string} title
 * @param {string[]} scale the top, the middle and the bottom
 * @param {Child} content
 * @param {(x: number) => void} [onPick]
 */
export function plot(title, scale, content, onPick) {
  /** @param {MouseEvent & { currentTarget: HTMLElement }} event */
  const onClick = ({ clientX, currentTarget }) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    onPick?.((clientX - left) / width);
  };
  return el(
    ".plot",
    { role: "img", "aria-label": title },
    el(
      ".scale",
      {},
      scale.map((label) => el("span", {}, label)),
    ),
    el(".area", { onClick }, content),
  );
}
