// The seats round the trick, with the viewer's at the bottom.
import { el } from "../core/dom.js";
import { hasSeat } from "../core/store.js";
import { botName, seatNames, t } from "../text/text.js";
import { announcement } from "./announcer.js";
import { fan, runs } from "./cards.js";
import { BIDS } from "./log.js";
import { plate } from "./plates.js";

// Which of the six places round the felt are used, in playing order from the viewer's.
/** @type {Record<number, number[]>} */
const PLACES = { 4: [0, 1, 3, 5], 5: [0, 1, 2, 4, 5], 6: [0, 1, 2, 3, 4, 5] };

/** @param {Table} table @returns {Board} */
export function liveBoard(table) {
  const captions = table.seats.map(({ bot, person, autoplay, away, sees_all }) => {
    if (!person) return [botName(bot), sees_all && el("span.warning", {}, " ", t("sees_all_mark"))];
    const marks = [away && t("away"), autoplay && t("autoplay")].filter(Boolean);
    return marks.length > 0 && el("span.warning", {}, marks.join(" · "));
  });
  const { scene, log } = table;
  return { scene, log, names: seatNames(table), captions, onlooker: !hasSeat(table) };
}

/**
 * The cards in front of a seat. Before the play, they are its last bid.
 * @param {Board} board
 * @param {number} seat
 * @returns {{ cards?: string[], past: boolean, label?: string | false }}
 */
export function laidDown({ scene, log }, seat) {
  if (scene.phase !== "play" && scene.phase !== "over") {
    const bid = log.findLast((entry) => entry.seat === seat && BIDS.includes(entry.kind));
    return { cards: bid?.cards, past: scene.bid?.seat !== seat };
  }
  const past = scene.trick.length ? null : scene.last_trick;
  const cards = (past?.plays ?? scene.trick).find((each) => each.seat === seat)?.cards;
  const label = past ? t("won_trick", { points: past.points }) : t("winning");
  return { cards, past: Boolean(past), label: (past ?? scene).winner === seat && label };
}

/** @param {Scene} scene @returns {number[]} from the viewer's */
const inPlayingOrder = ({ seat, rules }) =>
  PLACES[rules.seats].map((_, turn) => (seat + turn) % rules.seats);

/** @param {Board} board @param {Entry | null} [announced] by default, the trick's weightiest news */
export function felt(board, announced) {
  const { scene } = board;
  const seats = inPlayingOrder(scene).map((seat, turn) => {
    const { cards, past, label } = laidDown(board, seat);
    const tag = label && el("span.badge.winning", {}, label);
    return el(
      `.seat.place-${PLACES[scene.rules.seats][turn]}`,
      { marks: { "to-move": scene.turn === seat }, "data-seat": seat },
      plate(board, seat),
      el(".spot", {}, cards && el(".play", { marks: { past, wins: label } }, fan(cards), tag)),
    );
  });
  return el(
    "main.felt",
    {},
    announcement(board, announced),
    el(`.ring.seats-${scene.rules.seats}`, {}, seats),
  );
}

/** @param {Board} board @param {number} [skipped] how many seats, from the viewer's */
export function openHands({ scene, names, captions }, skipped = 0) {
  /** @param {number} seat */
  const line = (seat) => {
    const held = scene.hands?.[seat] ?? [];
    const trumps = held.filter(({ trump }) => trump).map(({ card }) => card);
    const cards = held.map(({ card }) => card);
    return [
      el(
        "dt",
        { marks: { "to-move": scene.turn === seat } },
        names[seat],
        " ",
        skipped > 0 && el("small", {}, captions[seat]),
      ),
      el("dd.open-hand", {}, runs(cards, trumps)),
    ];
  };
  return el("dl.open-hands", {}, inPlayingOrder(scene).slice(skipped).map(line));
}
