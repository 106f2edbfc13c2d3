// The six seats round the felt, with the viewer's at the bottom.
import { el, SEATS } from "../core/dom.js";
import { botName, rankText, seatNames, t } from "../text/text.js";
import { fan, SYMBOLS, tile } from "./cards.js";
import { announcements, BIDS } from "./log.js";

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

/** @param {Board} board */
export function felt(board) {
  const { scene } = board;
  const seats = SEATS.map((seat) => {
    const place = (seat - scene.seat + SEATS.length) % SEATS.length;
    const marks = {
      "to-move": scene.turn === seat,
      "dealer-side": role(scene, seat) !== "opponent",
    };
    return el(
      `.seat.place-${place}`,
      { marks, "data-seat": seat },
      plate(board, seat),
      scene.hands && place > 0 && el(".open-hand", {}, scene.hands[seat].map(tile)),
      played(board, seat),
    );
  });
  return el("main.felt", { marks: { open: scene.hands } }, seats, announcements(board));
}
