import { el } from "../core/dom.js";
import { closeDialog } from "../core/notices.js";
import { t } from "../text/text.js";

/**
 * A dialog's contents. The last button is gold.
 * @param {Child} title
 * @param {Child} content
 * @param {([string, (() => void)?] | false | null | undefined)[]} buttons
 * @param {"button" | "content" | "title"} focus "content" lets the keys scroll it. "title" is for a
 *   dialog that may open under a key or a finger
 */
export function frame(title, content, buttons = [["close"]], focus = "button") {
  const cautious = focus === "title";
  const present = buttons.filter((each) => Array.isArray(each));
  const row = present.map(([key, action], index) => {
    const primary = index === present.length - 1;
    /** @param {MouseEvent} event */
    const onClick = (event) => {
      if (cautious && event.detail === 2) return;
      closeDialog();
      action?.();
    };
    const marks = { primary, "first-focus": primary && focus === "button" };
    return el("button", { id: `dialog-${key}`, marks, onClick }, t(key));
  });
  return [
    el("h2", { id: "dialog-title", tabIndex: -1, marks: { "first-focus": cautious } }, title),
    el(".content", { tabIndex: -1, marks: { "first-focus": focus === "content" } }, content),
    el(".row.buttons", {}, row),
  ];
}

/** @param {string} id @param {string} key @param {Child} input */
export const field = (id, key, input) => el(".field", {}, el("label", { for: id }, t(key)), input);

/** @param {Child[]} headings @param {Child} rows */
export const grid = (headings, rows) =>
  el(
    ".scroller",
    {},
    el(
      "table",
      {},
      el(
        "thead",
        {},
        el(
          "tr",
          {},
          headings.map((heading) => el("th", {}, heading)),
        ),
      ),
      el("tbody", {}, rows),
    ),
  );

/** @param {Child[]} cells */
export const cells = (cells) => cells.map((cell) => el("td", {}, cell));

/** One that is only to be read. @param {Child} title @param {Child} content */
export const readingFrame = (title, content) => frame(title, content, [["close"]], "content");
