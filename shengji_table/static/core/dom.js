// Every element is described here and drawn by Preact, so a string only ever becomes text.
import { h } from "../vendor/preact.js";

/** @param {number} count @returns {number[]} from 0 */
export const range = (count) => [...Array(count).keys()];

/**
 * A click handler for which a double click is one click.
 * @param {(() => void) | undefined} action
 */
export const once = (action) => (/** @type {MouseEvent} */ event) =>
  event.detail !== 2 && action?.();

/**
 * `el("button.primary", { onClick }, "Play")`. `marks` are classes that apply while true.
 * @param {string} selector
 * @param {{ marks?: Record<string, unknown>, [property: string]: unknown }} properties
 * @param {Child[]} children
 * @returns {Child}
 */
export function el(selector, properties = {}, ...children) {
  const [tag, ...fixed] = selector.split(".");
  const { marks = {}, ...others } = properties;
  const classes = [...fixed, ...Object.keys(marks).filter((name) => marks[name])];
  return h(tag || "div", { class: classes.join(" ") || undefined, ...others }, ...children);
}

/**
 * @template Value
 * @param {string} id
 * @param {[Value, string][]} entries
 * @param {Value} chosen
 * @param {(value: Value) => void} choose
 * @param {string} [label] where no label element names it
 */
export function select(id, entries, chosen, choose, label) {
  /** @param {{ currentTarget: HTMLSelectElement }} event */
  const onChange = ({ currentTarget }) => choose(entries[currentTarget.selectedIndex][0]);
  const options = entries.map(([value, text]) => el("option", { value: String(value) }, text));
  return el("select", { id, value: String(chosen), onChange, "aria-label": label }, options);
}

/** @param {string} id @param {boolean} checked @param {(checked: boolean) => void} set */
export const checkbox = (id, checked, set) =>
  el("input", { id, type: "checkbox", checked, onChange: () => set(!checked) });

/**
 * One panel, alone on the page.
 * @param {string} id
 * @param {Child[]} content
 */
export const plainScreen = (id, ...content) =>
  el(".screen.plain", { key: id }, el("section", { id }, content));

/** @param {string} selector @returns {HTMLElement[]} */
export const all = (selector) => [
  .../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(selector)),
];

/** @param {string} selector @returns {HTMLElement | undefined} */
export const one = (selector) => all(selector)[0];

/** A root em, in pixels: it follows the reader's own font size. */
export const rem = () => Number.parseFloat(getComputedStyle(document.documentElement).fontSize);
