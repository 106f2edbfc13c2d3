// Draws a scene: the seats, the facts beside them and the card counter.
import { RANKS, SYMBOLS, cardRow, chip, chips, tile } from "./cards.js";
import { byId, el, fill } from "./dom.js";
import { phrase, rankText, seatName, t } from "./text.js";

export const SEATS = [0, 1, 2, 3, 4, 5];
const BAR_POINTS = 320;

export function role(scene, seat) {
  if (seat === scene.dealer) return "dealer";
  return scene.dealer_side.includes(seat) ? "friend" : "opponent";
}

function plate(scene, seat) {
  const voids = scene.voids[seat].map((suit) => SYMBOLS[suit] ?? t("trumps")).join(" ");
  const standing = t("plate", { level: rankText(scene.levels[seat]), points: scene.points[seat] });
  return el(".plate", {},
    el("", {}, el("b", {}, seatName(scene, seat)), role(scene, seat) !== "opponent" && el("span.badge", {}, t(role(scene, seat)))),
    el(".soft", {}, standing, voids && !scene.result && ` · ${t("void_in", { suits: voids })}`));
}

// A finished trick stays on the table, faded, until the next lead.
function play(scene, seat) {
  if (!["play", "over"].includes(scene.phase)) return scene.bid?.seat === seat && el(".play", {}, cardRow(scene.bid.cards));
  const past = !scene.trick.length && scene.last_trick;
  const cards = (past ? past.plays : scene.trick).find((each) => each.seat === seat)?.cards;
  const wins = (past ? past.winner : scene.winner) === seat;
  const badge = wins && el("span.badge.winning", {}, past ? t("won_trick", past) : t("winning"));
  return cards && el(past ? ".play.past" : ".play", {}, cardRow(cards), badge);
}

function drawSeats(scene) {
  fill(byId("seats"), SEATS.map((seat) => {
    const place = (seat - scene.seat + 6) % 6;
    const marks = (scene.turn === seat ? ".to-move" : "") + (scene.dealer_side.includes(seat) ? ".dealer-side" : "");
    const open = scene.hands && place > 0 && el(".open-hand", {}, scene.hands[seat].map(tile));
    return el(`.seat.place-${place}${marks}`, {}, plate(scene, seat), open, play(scene, seat));
  }));
}

function drawFacts(scene, deal, untrained) {
  const names = (seats) => seats.map((seat) => seatName(scene, seat)).join(t("list_separator"));
  const noTrump = scene.phase === "bid" && !scene.bid ? "undecided" : "no_trump";
  const call = (each) => el("", {}, phrase("call_line", { card: chip(each.card), copy: t(`copy_${each.copy}`), gone: each.gone }));
  const bid = scene.bid ? [chips(scene.bid.cards), " ", names([scene.bid.seat])] : scene.flipped && [chip(scene.flipped), " ", t("from_bottom")];
  const facts = {
    trump: el("b", {}, scene.trump ? `${SYMBOLS[scene.trump]} ${t(scene.trump)}` : t(noTrump)),
    level: t("level_and_deal", { level: rankText(scene.level), deal }),
    dealer: scene.dealer === null ? t("undecided") : names([scene.dealer]),
    bid: bid || "–",
    calls: scene.calls.length ? scene.calls.map(call) : "–",
    friends: names(scene.dealer_side.filter((seat) => seat !== scene.dealer)) || t("none_known"),
    ...(scene.bottom?.length && { bottom: el("small", {}, chips(scene.bottom)) }),
  };
  const percent = (points) => `${Math.min(100, (100 * points) / BAR_POINTS)}%`;
  fill(byId("facts"),
    el("dl", {}, Object.entries(facts).map(([key, value]) => [el("dt", {}, t(key)), el("dd", {}, value)])),
    el(".total", {}, el("span.soft", {}, t("opponents_total")), el("b", { id: "total" }, scene.opponent_points)),
    el(".bar", {},
      el(".fill", { style: { width: percent(scene.opponent_points) } }),
      [80, 160, 240].map((points) => el("span.mark", { style: { left: percent(points) } }, points))),
    untrained && el("p.warning", {}, t("untrained")));
}

export function drawCounter(scene) {
  if (!scene) return fill(byId("counter"));
  const cell = (suit, rank) => {
    const left = scene.unseen[suit + rank];
    return el(`td${left ? "" : ".none"}${suit === scene.trump || rank === scene.level ? ".trump" : ""}`, {}, left);
  };
  fill(byId("counter"),
    el("h3.row", {}, t("unseen"), el("span.spacer"), ["BJ", "LJ"].map((joker) => el("span", {}, chip(joker), ` ${scene.unseen[joker]}`))),
    el("table", {},
      el("tr", {}, el("th"), RANKS.map((rank) => el("th", {}, rankText(rank)))),
      Object.keys(SYMBOLS).map((suit) => el("tr", {}, el("th", {}, SYMBOLS[suit]), RANKS.map((rank) => cell(suit, rank))))));
}

export function drawBoard(scene, deal, untrained = false) {
  drawSeats(scene);
  drawFacts(scene, deal, untrained);
}

export function announcement(scene, event) {
  const values = { name: seatName(scene, event.seat), cards: chips(event.cards ?? []) };
  return el(".announcement", {}, phrase(`event_${event.kind}`, values));
}

export function showPrompt(content, isError = false) {
  fill(byId("prompt"), content).classList.toggle("error", isError);
}

export function errorPhrase(failure) {
  if (!failure.error) throw failure;
  return phrase(`error_${failure.error}`, { ...failure, cards: chips(failure.cards ?? []) });
}
