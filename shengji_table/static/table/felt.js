// The seats round the felt, with the viewer's at the bottom.
import { el } from "../core/dom.js";
import { botName, rankText, seatNames, t } from "../text/text.js";
import { fan, SYMBOLS, tile } from "./cards.js";
import { announcements, BIDS } from "./log.js";

// Which of the six places round the felt are used, in playing order from the viewer's.
/** @type {Record<number, number[]>} */
const PLACES = { 4: [0, 1, 3, 5], 5: [0, 1, 2, 4, 5], 6: [0, 1, 2, 3, 4, 5] };
const SHORT_PLAY = 4; // a longer one gets a whole line of a phone

/** @param {{ dealer: number | null, dealer_side: number[] }} deal @param {number} seat */
export function role({ dealer, dealer_side }, seat) {
  if (seat === dealer) return "dealer";
  return dealer_side.includes(seat) ? "friend" : "opponent";
}

/** @param {Table} table @returns {Board} */
export function liveBoard(table) {
  const captions = table.seats.map(({ bot, person, autoplay, away }) => {
    if (!person) return botName(bot);
    const marks = [away && t("away"), autoplay && t("autoplay")].filter(Boolean);
    return marks.length > 0 && el("span.warning", {}, marks.join(" · "));
  });
  return { scene: table.scene, log: table.log, names: seatNames(table), captions };
}

/** @param {Board} board @param {number} seat */
function plate({ scene, names, captions }, seat) {
  const side = role(scene, seat);
  const voids = scene.voids[seat].map((suit) => SYMBOLS[suit] ?? t("trumps")).join(" ");
  return el(
    ".plate",
    {},
    el(
      ".who",
      {},
      el("b", {}, names[seat]),
      side !== "opponent" && el("span.badge", {}, t(side)),
      el("span.soft.caption", {}, captions[seat]),
    ),
    el(
      ".soft.standing",
      {},
      t("plate", { level: rankText(scene.levels[seat]), points: scene.points[seat] }),
      voids && scene.phase !== "over" && ` · ${t("void_in", { suits: voids })}`,
    ),
  );
}

/**
 * Before the play, each seat's last bid lies in front of it.
 * @param {Board} board
 * @param {number} seat
 */
function played({ scene, log }, seat) {
  if (scene.phase !== "play" && scene.phase !== "over") {
    const bid = log.findLast((entry) => entry.seat === seat && BIDS.includes(entry.kind));
    return bid && el(".play", { marks: { past: scene.bid?.seat !== seat } }, fan(bid.cards));
  }
  const past = scene.trick.length ? null : scene.last_trick;
  const cards = (past?.plays ?? scene.trick).find((each) => each.seat === seat)?.cards;
  const wins = (past ?? scene).winner === seat;
  const label = past ? t("won_trick", { points: past.points }) : t("winning");
  return (
    cards &&
    el(".play", { marks: { past, wins } }, fan(cards), wins && el("span.badge.winning", {}, label))
  );
}

/** @param {HeldCard[]} cards */
const openHand = (cards) =>
  el(
    ".open-hand",
    {},
    cards.map((held, index) => tile(held, cards[index - 1]?.card)),
  );

/** @param {Board} board */
export function felt(board) {
  const { scene } = board;
  const count = scene.rules.seats;
  const seats = PLACES[count].map((place, turn) => {
    const seat = (scene.seat + turn) % count;
    const marks = {
      "to-move": scene.turn === seat,
      "dealer-side": role(scene, seat) !== "opponent",
    };
    return el(
      `.seat.place-${place}`,
      { marks, "data-seat": seat },
      plate(board, seat),
      scene.hands && openHand(scene.hands[seat]),
      played(board, seat),
    );
  });
  const lead = scene.trick[0] ?? scene.last_trick?.plays[0];
  const marks = { open: scene.hands, lined: scene.hands || (lead?.cards.length ?? 0) > SHORT_PLAY };
  return el(`main.felt.seats-${count}`, { marks }, seats, announcements(board));
}
