// Telling the player how a command went.
import { t } from "../text/text.js";
import { ask } from "./link.js";
import { state, update } from "./store.js";

const NOTICE_MS = 7000;

/** @param {NonNullable<State["notice"]>} notice */
export function notify(notice) {
  update({ notice });
  setTimeout(() => state.notice === notice && update({ notice: null }), NOTICE_MS);
}

/**
 * A stale command needs no word: the page has already followed.
 * @param {Failure} failure
 */
export function report(failure) {
  if (failure instanceof Error) throw failure;
  if (failure.code !== "stale") notify({ key: "", failure });
}

/**
 * A command whose result is seen in the next state.
 * @template {string} Name
 * @param {Name} name
 * @param {object} [fields]
 */
export const command = (name, fields) => ask(name, fields).catch(report);

/** @param {Dialog} dialog */
export const show = (dialog) => update({ dialog });
export const closeDialog = () => update({ dialog: null });

/**
 * Do it only if the player then says so. The phrase `KEY_question` asks.
 * @param {string} key
 * @param {() => void} action
 * @param {Values} [values]
 */
export const confirmFirst = (key, action, values) =>
  show({ kind: "question", key, action, values });

/**
 * Say what others have done since the last state.
 * @param {State} before
 */
export function tellNews({ server: earlier }) {
  const { news, table } = state.server ?? {};
  if (!earlier?.you || earlier === state.server) return;
  if (table?.lapsed && table.lapsed !== earlier.table?.lapsed) notify({ key: "bid_lapsed" });
  else if (news && news.time !== earlier.news?.time)
    notify({ key: `news_${news.code}`, values: { name: news.name || t("host") } });
}
