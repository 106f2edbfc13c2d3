// Cards, whole or as chips in a line of text.
import { el } from "../core/dom.js";
import { phrase, rankText, t } from "../text/text.js";

/** @type {Record<string, string>} */
export const SYMBOLS = { S: "♠\ufe0e", H: "♥\ufe0e", C: "♣\ufe0e", D: "♦\ufe0e" };
export const RANKS = [..."AKQJT98765432"];
/** @type {Record<string, string>} */
const COURTS = { J: "♞", Q: "♛", K: "♚" };

/** @param {string} name */
const isJoker = (name) => name === "LJ" || name === "BJ";
/** @param {string} name */
const suitClass = (name) => `suit-${isJoker(name) ? name : name[0]}`;

/** @param {string} name */
export const cardLabel = (name) =>
  isJoker(name) ? t(`label_${name}`) : `${t(name[0])} ${rankText(name[1])}`;

/** @param {string} name */
const lines = (name) => (isJoker(name) ? [...t(name)] : [rankText(name[1]), SYMBOLS[name[0]]]);

/** @param {string} name @param {Record<string, unknown>} [marks] */
export function card(name, marks) {
  const [rank, suit] = isJoker(name) ? t(`corner_${name}`).split(" ") : lines(name);
  const figure = isJoker(name) ? "★" : (COURTS[name[1]] ?? suit);
  return el(
    `span.card.${suitClass(name)}`,
    { marks, role: "img", "aria-label": cardLabel(name), "data-figure": figure },
    el("span.corner", {}, el("b", { marks: { narrow: rank.length > 1 } }, rank), el("b", {}, suit)),
  );
}

/** @param {string[]} names */
export const fan = (names) =>
  el(
    "span.fan",
    { style: { "--cards": names.length } },
    names.map((name) => el("span.slot", {}, card(name))),
  );

/**
 * It may be a call, such as "SA#1".
 * @param {string} text
 * @param {number} copies
 */
export function chip(text, copies = 1) {
  const [name, copy] = text.split("#");
  const label = isJoker(name) ? t(name) : SYMBOLS[name[0]] + rankText(name[1]);
  const after = copy ? ` ${t(`copy_${copy}`)}` : copies > 1 && ` ×${copies}`;
  return el(`span.chip.${suitClass(name)}`, {}, label, after);
}

/** @param {string[]} names */
export const chips = (names) =>
  el(
    "span.chips",
    {},
    names.map((name) => chip(name)),
  );

/** @param {Call} call */
export const callText = (call) => `${call.card}#${call.copy}`;

/** @param {string} move */
export function moveChips(move) {
  if (move === "pass") return t("pass");
  const names = move.split(" ");
  const groups = [...new Set(names)].map((name) =>
    chip(name, names.filter((each) => each === name).length),
  );
  return el("span.chips", {}, groups);
}

/**
 * Cards in little room: neighbours of one suit share a chip, which names the suit once.
 * @param {string[]} names
 * @param {string[]} trumps these are tinted
 */
export function runs(names, trumps = []) {
  /** @param {string} name */
  const kind = (name) => suitClass(name) + trumps.includes(name);
  const starts = [...names.keys()].filter((at) => !at || kind(names[at - 1]) !== kind(names[at]));
  const written = starts.map((start, index) => {
    const [first, run] = [names[start], names.slice(start, starts[index + 1])];
    const ranks = run.map((name) => (isJoker(name) ? t(name) : rankText(name[1])));
    const marks = { trump: trumps.includes(first) };
    const suit = !isJoker(first) && SYMBOLS[first[0]];
    return el(`span.chip.run.${suitClass(first)}`, { marks }, suit, ranks.join(" "));
  });
  return el("span.chips", {}, written);
}

/** @param {string} name */
export const tile = (name) =>
  el(
    `span.chip.tile.${suitClass(name)}`,
    {},
    lines(name).map((line) => el("span", {}, line)),
  );

/** @param {Failure} failure */
export const failurePhrase = ({ code, cards, ...values }) =>
  phrase(`error_${code}`, { .../** @type {Values} */ (values), cards: chips(cards ?? []) });
