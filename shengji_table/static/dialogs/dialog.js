// The one dialog, and what it holds.
import { el, one } from "../core/dom.js";
import { focusTable } from "../core/keys.js";
import { closeDialog } from "../core/notices.js";
import { liveTable, state } from "../core/store.js";
import { reviewedBoard } from "../review/screen.js";
import { failurePhrase, fan } from "../table/cards.js";
import { laidDown, liveBoard } from "../table/felt.js";
import { logList } from "../table/log.js";
import { seatDetails } from "../table/plates.js";
import { seatNames, t } from "../text/text.js";
import { cells, frame, readingFrame } from "./frame.js";
import { matchesDialog } from "./matches.js";
import { menuDialog } from "./menu.js";
import { newGameDialog } from "./new-game.js";
import { peopleDialog } from "./people.js";
import { rulesDialog } from "./rules.js";
import { sheetDialog } from "./sheet.js";
import { summaryDialog } from "./summary.js";

/** @param {Table} table */
function lastTrick(table) {
  const [trick, names] = [table.scene.last_trick, seatNames(table)];
  const rows = trick?.plays.map(({ seat, cards }) => {
    const won = seat === trick.winner;
    const points = won && t("won_trick", { points: trick.points });
    return el("tr", { marks: { won } }, cells([names[seat], fan(cards), points]));
  });
  return el("table.trick", {}, el("tbody", {}, rows));
}

/** @param {number} seat */
function seatDialog(seat) {
  const table = liveTable();
  const board = state.review ? reviewedBoard(state.review) : table && liveBoard(table);
  return board && frame(board.names[seat], seatDetails(board, seat, laidDown(board, seat).cards));
}

/** @param {Dialog} dialog */
function contents(dialog) {
  const [table, host] = [liveTable(), state.server?.host];
  switch (dialog.kind) {
    case "menu":
      return menuDialog();
    case "rules":
      return rulesDialog();
    case "people":
      return peopleDialog();
    case "new_game":
      return host && newGameDialog(dialog.form, host);
    case "matches":
      return matchesDialog(dialog.listing, dialog.deleting);
    case "sheet":
      return sheetDialog(dialog.sheet);
    case "summary":
      return dialog.table.outcome && summaryDialog(dialog.table, dialog.table.outcome);
    case "log":
      return readingFrame(t("log"), table && logList(liveBoard(table)));
    case "last_trick":
      return frame(t("last_trick"), table && lastTrick(table));
    case "seat":
      return seatDialog(dialog.seat);
    case "question":
      return frame(
        t(dialog.key),
        t(`${dialog.key}_question`, dialog.values),
        [["cancel"], [dialog.key, dialog.action]],
        "title",
      );
    case "complaint":
      return frame(t("open"), el("p", { id: "complaint" }, failurePhrase(dialog.failure)));
  }
}

/** @param {Child} notices they go inside, since an open dialog covers everything else */
export function dialog(notices) {
  const shown = state.dialog;
  // The close event alone would come too late, and Esc does not always bring a cancel.
  const onClose = () => state.dialog === shown && closeDialog();
  const properties = {
    key: shown?.kind,
    "aria-labelledby": "dialog-title",
    onCancel: closeDialog,
    onClose,
  };
  return shown && el(`dialog.dialog-${shown.kind}`, properties, notices, contents(shown));
}

/**
 * After the page has been drawn.
 * @param {State} before
 */
export function raiseDialog(before) {
  const element = document.querySelector("dialog");
  if (element && !element.open) {
    element.showModal();
    one("dialog .first-focus")?.focus({ preventScroll: true });
  }
  if (before.dialog && !state.dialog) focusTable();
}
