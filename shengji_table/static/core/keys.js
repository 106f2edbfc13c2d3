// The keyboard. Keys press the page's own buttons, so they can do no more than a click can.
import { go, leaveLine, leaveReview } from "../review/loading.js";
import { PICKER_COLUMNS } from "../table/picker.js";
import { all, one } from "./dom.js";
import { state } from "./store.js";

/** @type {Record<string, string>} */
const BUTTONS = {
  escape: "#do-clear",
  h: "#do-hint",
  l: "#do-last_trick",
  n: '#primary[data-action="next_deal"]',
  p: '#primary[data-action="pass"], #do-pass',
  u: "#do-take_back",
};
/** @type {Record<string, number>} */
const ARROWS = {
  arrowleft: -1,
  arrowright: 1,
  arrowup: -PICKER_COLUMNS,
  arrowdown: PICKER_COLUMNS,
};

/**
 * Focus the next usable one of these, in a ring.
 * @param {HTMLElement[]} ring
 * @param {number} step
 */
function moveFocus(ring, step) {
  /** @param {HTMLElement} element */
  const isUsable = (element) =>
    element.matches("button:enabled") && !element.querySelector(".dimmed");
  const at = ring.indexOf(/** @type {HTMLElement} */ (document.activeElement));
  if (at < 0)
    return ring
      .filter(isUsable)
      .at(step === -1 ? -1 : 0)
      ?.focus();
  const onward = ring.map(
    (_, turn) => ring[(at + (turn + 1) * (step + ring.length)) % ring.length],
  );
  onward.find(isUsable)?.focus();
}

/** @param {string} key @param {HTMLElement} target @returns {(() => void) | undefined} */
function atTable(key, target) {
  const [cells, bids] = [all("#picker .grid > *"), all(".bid")];
  const step = ARROWS[key];
  if (step && cells.length) return () => moveFocus(cells, step);
  if (Math.abs(step) === 1) return () => moveFocus(bids.length ? bids : all("#hand button"), step);
  if (key === "arrowup" && target.matches("#hand button")) return () => target.click();
  if (/^[1-4]$/.test(key) && cells.length)
    return () => one(`#copy-${state.calls.length - 1}-${key}`)?.click();
  if (/^[1-9]$/.test(key)) return () => bids[Number(key) - 1]?.click();
  const isOnControl = target.matches("button, input") && !target.closest("#hand, #picker .grid");
  const selector = key === "enter" && !isOnControl ? "#primary" : BUTTONS[key];
  return selector ? () => one(selector)?.click() : undefined;
}

/** @param {string} key @param {HTMLElement} target */
function actionFor(key, target) {
  const { dialog, review } = state;

  if (dialog) {
    const next = key === "n" && one("#dialog-next_deal");
    return next ? () => next.click() : undefined;
  }
  if (!review) return target.closest("form") ? undefined : atTable(key, target);
  if (key === "escape") return review.line ? leaveLine : leaveReview;
  return Math.abs(ARROWS[key]) === 1
    ? () => go((review.line ?? review).at + ARROWS[key])
    : undefined;
}

/** Give the keys back to the game. */
export const focusTable = () => one("#hand")?.focus({ preventScroll: true });

export function listenToKeys() {
  addEventListener("keydown", (event) => {
    const key = event.key?.toLowerCase();
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    // A held Enter must not press each button that comes under it.
    if (event.repeat && key === "enter") return event.preventDefault();
    const action = actionFor(key, /** @type {HTMLElement} */ (event.target));
    if (action) event.preventDefault();
    if (!event.repeat || key in ARROWS) action?.();
  });
  // After a click, Enter should play, and not press that button again.
  addEventListener("click", ({ detail, target }) => {
    const control = target instanceof Element && target.closest("button, [type=checkbox], label");
    if (detail && control && !state.dialog && !control.closest("#hand, #picker .grid"))
      focusTable();
  });
}
