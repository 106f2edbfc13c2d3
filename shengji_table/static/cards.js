import { el } from "./dom.js";
import { rankText, t } from "./text.js";

export const SYMBOLS = { S: "♠\ufe0e", H: "♥\ufe0e", C: "♣\ufe0e", D: "♦\ufe0e" };
export const RANKS = [..."AKQJT98765432"];
const COURTS = { J: "♞", Q: "♛", K: "♚" };

// The rows (in percent of the face) that have a pip on each side, then those with one in the middle.
const PIPS = {
  2: [[], [0, 100]], 3: [[], [0, 50, 100]], 4: [[0, 100], []], 5: [[0, 100], [50]],
  6: [[0, 50, 100], []], 7: [[0, 50, 100], [25]], 8: [[0, 50, 100], [25, 75]],
  9: [[0, 33, 67, 100], [50]], T: [[0, 33, 67, 100], [17, 83]],
};

const isJoker = (name) => name === "LJ" || name === "BJ";
const colour = (name) => (name === "BJ" || "HD".includes(name[0]) ? ".red" : "");

function corner(name, place) {
  if (isJoker(name)) return el(`span.corner.joker${place}`, {}, el("b", {}, [...t(`joker_${name}`)].join("\n")));
  const rank = el(name[1] === "T" ? "b.ten" : "b", {}, rankText(name[1]));
  return el(`span.corner${place}`, {}, rank, el("i", {}, SYMBOLS[name[0]]));
}

function face(name) {
  const figure = (kind, glyph) => el(`span.figure${kind}`, {}, el("span", {}, glyph));
  if (isJoker(name)) return figure("", name === "BJ" ? "★" : "☆");
  if (name[1] === "A") return figure("", SYMBOLS[name[0]]);
  if (name[1] in COURTS) return figure(".court", COURTS[name[1]]);
  const [sides, middle] = PIPS[name[1]];
  const pip = (x, y) => el(y > 50 ? "span.pip.low" : "span.pip", { style: { left: `${x}%`, top: `${y}%` } }, SYMBOLS[name[0]]);
  return el("span.face", {}, sides.map((y) => [pip(0, y), pip(100, y)]), middle.map((y) => pip(50, y)));
}

export function card(name, tag = "span", properties = {}) {
  const ariaLabel = isJoker(name) ? t(`label_${name}`) : `${t(name[0])} ${rankText(name[1])}`;
  const element = el(`${tag}.card${colour(name)}`, { ariaLabel, ...properties }, corner(name, ""), face(name), corner(name, ".foot"));
  element.dataset.card = name;
  return element;
}

export const fan = (elements) => el(".fan", {}, elements.map((element) => el("span.slot", {}, element)));
export const cardRow = (names) => fan(names.map((name) => card(name)));

// A card small enough for a line of text. It may be a call, such as "SA#1".
export function chip(text) {
  const [name, copy] = text.split("#");
  const label = isJoker(name) ? t(name) : SYMBOLS[name[0]] + rankText(name[1]);
  return el(`span.chip${colour(name)}`, {}, copy ? `${label} ${t(`copy_${copy}`)}` : label);
}

export const chips = (names) => el("span.chips", {}, names.map(chip));
export const moveChips = (move) => (move === "pass" ? el("span", {}, t("pass")) : chips(move.split(" ")));

// The narrowest form, for five open hands round the table.
export function tile({ card: name, trump }) {
  const lines = isJoker(name) ? [...t(name)] : [rankText(name[1]), SYMBOLS[name[0]]];
  return el(`span.chip${colour(name)}${trump ? ".trump" : ""}`, {}, lines.map((line) => el("span", {}, line)));
}
