// The dealer's two calls, under the story of the bidding that they depend on.
import { el } from "../core/dom.js";
import { state, update } from "../core/store.js";
import { t } from "../text/text.js";
import { cardLabel, chip, RANKS, SYMBOLS, tile } from "./cards.js";
import { BIDS, entryPhrase } from "./log.js";

const COPIES = [1, 2, 3, 4];
export const PICKER_COLUMNS = RANKS.length + 1;

/** @param {number} index @param {number} copy */
export function setCopy(index, copy) {
  const calls = state.calls.map((call, at) => (at === index ? { ...call, copy } : call));
  update({ calls, refusal: null });
}

/**
 * It suggests the first copy that the dealer's own cards leave.
 * @param {Scene} scene
 * @param {string} card
 */
function pick({ hand }, card) {
  const kept = state.calls.slice(-1);
  const held = hand.filter((each) => each.card === card).length;
  const free = COPIES.filter((copy) => !(kept[0]?.card === card && kept[0].copy === copy));
  const copy = free.find((each) => each > held) ?? free[free.length - 1];
  update({ calls: [...kept, { card, copy }], refusal: null });
}

/** @param {number} index */
function callRow(index) {
  const call = state.calls[index];
  const copies = COPIES.map((copy) =>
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
      tile({ card }),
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
    el(".calls", {}, [0, 1].map(callRow)),
  );
}
