// The player's cards, in as many rows as give each one room for a finger.
import { el, rem } from "../core/dom.js";
import { state, update } from "../core/store.js";
import { t } from "../text/text.js";
import { card, cardLabel } from "./cards.js";

const NARROWEST_REM = 1.55;
const FEW_ROWS = 3;
const SLIP_PX = 10; // a finger that moves less than this has tapped
const CARD_AND_MARGINS_REM = 3.7;

/** @type {{ from: number, x: number, y: number, choosing: boolean, before: string[] } | null} */
let drag = null;

/**
 * The ids of as many of the hand's copies as `names` has.
 * @param {HeldCard[]} hand
 * @param {string[]} names
 */
export function idsOf(hand, names) {
  const left = [...names];
  return hand
    .filter(({ card }) => left.includes(card) && left.splice(left.indexOf(card), 1))
    .map(({ id }) => id);
}

/** @param {string[]} ids @param {boolean} choosing @param {string[]} before */
function choose(ids, choosing, before = state.chosen) {
  const others = before.filter((id) => !ids.includes(id));
  update({ chosen: choosing ? [...others, ...ids] : others, refusal: null });
}

/** @param {number} x @param {number} y */
function indexAt(x, y) {
  const under = document.elementFromPoint(x, y)?.closest("#hand button");
  return under instanceof HTMLElement ? Number(under.dataset.index) : null;
}

/** @param {number} count */
function columns(count) {
  const fit = 1 + Math.floor((state.width / rem() - CARD_AND_MARGINS_REM) / NARROWEST_REM);
  return Math.ceil(count / Math.ceil(count / Math.max(1, fit))) || 0;
}

/**
 * @param {HeldCard[]} cards
 * @param {{ choosable?: boolean, playable?: string[], dotted?: string[] }} how
 */
export function hand(cards, { choosable = false, playable, dotted = [] } = {}) {
  /** @param {HeldCard} held */
  const isDimmed = (held) => playable && !playable.includes(held.card);
  const across = columns(cards.length);
  // A drag takes everything between its ends, since a quick one skips over cards. It keeps to its row.
  /** @param {PointerEvent} event */
  const dragOn = (event) => {
    if (!drag || !event.buttons) return;
    const { from, x, y, choosing, before } = drag;
    const to = Math.abs(event.clientX - x) < SLIP_PX ? from : indexAt(event.clientX, y);
    if (to === null || Math.floor(to / across) !== Math.floor(from / across)) return;
    const run = cards.slice(Math.min(from, to), Math.max(from, to) + 1);
    const taken = run.filter((held) => held === cards[from] || !choosing || !isDimmed(held));
    choose(
      taken.map(({ id }) => id),
      choosing,
      before,
    );
  };
  /** @param {HeldCard} held @param {number} index */
  const slot = (held, index) => {
    const chosen = choosable && state.chosen.includes(held.id);
    const marks = { trump: held.trump, dimmed: isDimmed(held), dotted: dotted.includes(held.id) };
    return el(
      "button.slot",
      {
        key: held.id,
        "data-card": held.card,
        "data-index": index,
        "aria-label": cardLabel(held.card),
        "aria-pressed": chosen,
        disabled: !choosable,
        tabIndex: -1,
        /** @param {PointerEvent} event */
        onPointerDown(event) {
          if (!choosable || event.button) return;
          drag = {
            from: index,
            x: event.clientX,
            y: event.clientY,
            choosing: !chosen,
            before: state.chosen,
          };
          choose([held.id], !chosen);
        },
        // A click with no pointer behind it comes from a key, or from a screen reader.
        onClick: () => drag || choose([held.id], !chosen),
      },
      card(held.card, marks),
    );
  };
  return el(
    "",
    {
      id: "hand",
      role: "group",
      tabIndex: 0,
      "aria-label": t("hand"),
      marks: { large: cards.length > FEW_ROWS * across },
      style: { "--overlapped": Math.max(1, across - 1) },
      onPointerMove: dragOn,
    },
    el(".rows", {}, cards.map(slot)),
  );
}

// Not when the pointer lifts: a touch's click comes later than that.
for (const ending of ["click", "keydown", "pointercancel"]) {
  addEventListener(ending, () => {
    drag = null;
  });
}
addEventListener(
  "pointerdown",
  () => {
    drag = null;
  },
  true,
);
