// The player's cards, in as many rows as give each one room for a finger.
import { el, rem } from "../core/dom.js";
import { state, update } from "../core/store.js";
import { t } from "../text/text.js";
import { card, cardLabel } from "./cards.js";
import { fit } from "./fitting.js";

const NARROWEST_REM = 1.54;
const SLIP_PX = 10; // a finger that moves less than this has tapped
const MARGINS_REM = 0.55;
const SMALLEST_REM = 0.8125;
const LARGEST_REM = 1.6;
const SCREEN_SHARE = 0.21; // of the height
// In a card's ems. A row leaves room to raise a card of the next, and the last row is tucked
// away as far as it must be.
const ROW_HEIGHT = 2.5;
const LAST_CARD = { width: 3, height: 3.6 };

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
function arranged(count) {
  const [finger, smallest] = [NARROWEST_REM * rem(), SMALLEST_REM * rem()];
  const largest = Math.min(LARGEST_REM * rem(), Math.max(1.1 * rem(), innerHeight / 30));
  const space = { width: state.width - MARGINS_REM * rem(), height: SCREEN_SHARE * innerHeight };
  const mostAcross =
    1 + Math.max(0, Math.floor((space.width - LAST_CARD.width * smallest) / finger));
  const best = fit(count, space, LAST_CARD, { largest, rowHeight: ROW_HEIGHT, mostAcross });
  const leavesFingerRoom = (space.width - finger * (best.across - 1)) / LAST_CARD.width;
  const size = Math.max(smallest, Math.min(best.size, leavesFingerRoom));
  const spare =
    space.height / size - LAST_CARD.height - ROW_HEIGHT * (Math.ceil(count / best.across) - 1);
  return { across: best.across, size, spare };
}

/**
 * @param {HeldCard[]} cards
 * @param {{ choosable?: boolean, playable?: string[], marked?: Record<string, string[]> }} how
 *   `marked` has the ids of the cards that get each mark
 */
export function hand(cards, { choosable = false, playable, marked = {} } = {}) {
  /** @param {HeldCard} held */
  const isDimmed = (held) => playable && !playable.includes(held.card);
  const { across, size, spare } = arranged(Math.max(1, cards.length));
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
    const own = Object.keys(marked).map((mark) => [mark, marked[mark].includes(held.id)]);
    const marks = {
      trump: held.trump,
      dimmed: isDimmed(held),
      ...Object.fromEntries(own),
    };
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
      style: {
        "--overlapped": Math.max(1, across - 1),
        "--spare": `${spare}em`,
        fontSize: `${size}px`,
      },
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
