import { state } from "../core/store.js";
import en from "./en.js";
import reviewEn from "./review-en.js";
import reviewZh from "./review-zh.js";
import roomEn from "./room-en.js";
import roomZh from "./room-zh.js";
import teachingEn from "./teaching-en.js";
import teachingZh from "./teaching-zh.js";
import zh from "./zh.js";

/** @type {Record<Preferences["language"], Record<string, string>>} */
const PHRASES = {
  en: { ...en, ...reviewEn, ...roomEn, ...teachingEn },
  zh: { ...zh, ...reviewZh, ...roomZh, ...teachingZh },
};

/** @param {string} key */
export const hasPhrase = (key) => key in PHRASES.en;

/**
 * The pieces of a phrase, whose values may be text or elements. `KEY_one` is used for a count of 1.
 * @param {string} key
 * @param {Values} values
 * @returns {Child[]}
 */
export function phrase(key, values = {}) {
  const phrases = PHRASES[state.preferences.language];
  const text = (values.count === 1 && phrases[`${key}_one`]) || (phrases[key] ?? key);
  return text.split(/\{(\w+)\}/).map((piece, index) => (index % 2 ? values[piece] : piece));
}

/** @param {string} key @param {Values} [values] */
export const t = (key, values) => phrase(key, values).join("");

export const locale = () => (state.preferences.language === "zh" ? "zh-Hans" : "en");

/** @param {string[]} items */
export const list = (items) => items.join(t("list_separator"));

/** @param {string} rank */
export const rankText = (rank) => (rank === "T" ? "10" : rank);

/** @param {number} number @param {number} digits */
export function signed(number, digits = 0) {
  const size = Math.abs(number).toFixed(digits);
  return Number(size) ? (number < 0 ? "−" : "+") + size : size;
}

/** @param {number} share */
export const percent = (share) => (share && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);

/** @param {number} seconds */
export const dateText = (seconds) =>
  new Date(1000 * seconds).toLocaleString(locale(), { dateStyle: "medium", timeStyle: "short" });

/**
 * A record may name a player that the table does not have. A user's model comes with its hash.
 * @param {string} label
 */
export function botName(label) {
  const hash = /^model (\w+)$/.exec(label)?.[1];
  if (hash) return `${t("bot_model")} ${hash}`;
  return hasPhrase(`bot_${label}`) ? t(`bot_${label}`) : label;
}

/** @param {{ seats: number, decks: number }} size */
export const sizeText = ({ seats, decks }) => t("table_size", { seats, decks });

/** @param {Table} table */
export const seatNames = ({ seats }) =>
  seats.map(({ person }, seat) => {
    if (!person) return t(`nickname_${seat}`);
    return person.id === state.server?.you?.id ? t("you") : person.name || t("host");
  });
