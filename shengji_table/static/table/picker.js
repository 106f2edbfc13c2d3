// The dealer's calls, under the story of the bidding that they depend on.
import { el, range } from "../core/dom.js";
import { state, update } from "../core/store.js";
import { t } from "../text/text.js";
import { cardLabel, chip, RANKS, SYMBOLS, tile } from "./cards.js";
import { BIDS, entryPhrase } from "./log.js";

export const PICKER_COLUMNS = RANKS.length + 1;

/** @param {Described} rules */
const copiesUnder = ({ decks }) => range(decks).map((index) => index + 1);

/** @param {number} index @param {number} copy */
function setCopy(index, copy) {
  const calls = state.calls.map((call, at) => (at === index ? { ...call, copy } : call));
  update({ calls, refusal: null });
}

/**
 * It suggests the first copy that the dealer's own cards leave.
 * @param {Scene} scene
 * @param {string} card
 */
function pick({ hand, rules }, card) {
  const kept = rules.calls > 1 ? state.calls.slice(-1) : [];
  const held = hand.filter((each) => each.card === card).length;
  const free = copiesUnder(rules).filter(
    (copy) => !(kept[0]?.card === card && kept[0].copy === copy),
  );
  const copy = free.find((each) => each > held) ?? free[free.length - 1];
  update({ calls: [...kept, { card, copy }], refusal: null });
}

/** @param {Described} rules @param {number} index */
function callRow(rules, index) {
  const call = state.calls[index];
  const copies = copiesUnder(rules).map((copy) =>
    el(
      "button",
      {
        id: `copy-${index}-${copy}`,
        "aria-pressed": call?.copy === copy,
        disabled: !call,
        onClick: () => setCopy(index, copy),
      },
      t(`copy_${copy}`),
    ),
  );
  return el(".copies", {}, el("span", {}, call ? chip(call.card) : "–"), copies);
}

/** @param {Board} board @param {string[]} callable */
export function picker({ scene, log, names }, callable) {
  /** @param {string} card */
  const cell = (card) =>
    el(
      "button",
      {
        id: `call-${card}`,
        tabIndex: -1,
        disabled: !callable.includes(card),
        "aria-label": cardLabel(card),
        "aria-pressed": state.calls.some((call) => call.card === card),
        onClick: () => pick(scene, card),
      },
      tile(card),
    );
  const grid = Object.keys(SYMBOLS).map((suit, row) => [
    RANKS.map((rank) => cell(suit + rank)),
    row < 2 ? cell(["BJ", "LJ"][row]) : el("span"),
  ]);
  const story = log
    .filter((entry) => BIDS.includes(entry.kind))
    .map((entry) => el("span", {}, entryPhrase(entry, names)));
  return el(
    "section",
    { id: "picker" },
    el(".story", {}, story),
    el(".grid", {}, grid),
    el(
      ".calls",
      {},
      range(scene.rules.calls).map((index) => callRow(scene.rules, index)),
    ),
  );
}
