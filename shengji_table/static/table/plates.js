// What is known of a seat: in short on its plate, and in full on a tap.
import { el } from "../core/dom.js";
import { show } from "../core/notices.js";
import { list, rankText, t } from "../text/text.js";
import { fan, SYMBOLS } from "./cards.js";
import { role, standings, team } from "./sides.js";

const HUES = [25, 335, 275, 130, 205, 55]; // by seat

/** @param {string[]} suits */
const voidsText = (suits) => list(suits.map((suit) => t(suit in SYMBOLS ? suit : "trumps")));

/** @param {Board} board @param {number} seat */
export function plate(board, seat) {
  const { scene, names, captions } = board;
  const voids = scene.phase === "over" ? [] : scene.voids[seat];
  const side = team(board, seat) ?? (role(scene, seat) === "opponent" ? "others" : "dealers");
  const isNickname = [t("you"), t(`nickname_${seat}`)].includes(names[seat]);
  const suits = voids.map((suit) => SYMBOLS[suit] ?? t("trump_mark")).join("");
  // The nicknames in Chinese all begin alike.
  const initial = [...names[seat].replace(/^小(?=.)/, "")][0];
  return el(
    `button.plate.${side}`,
    {
      onClick: () => show({ kind: "seat", seat }),
      "data-initial": initial,
      style: { "--hue": HUES[seat] },
    },
    el(
      "span.who",
      {},
      el("b", { marks: { person: !isNickname } }, names[seat]),
      el("span.caption", {}, captions[seat]),
      el("span.taken", {}, t("points_taken", { points: scene.points[seat] })),
    ),
    el(
      "span.standing",
      {},
      standings(board, seat).map((key) => el(`span.badge.${key}`, {}, t(key))),
      el("span.own-level", {}, t("level_is", { level: rankText(scene.levels[seat]) })),
      suits && el("span.voids", {}, t("void_in", { suits })),
    ),
  );
}

/** @param {Board} board @param {number} seat @param {string[] | undefined} cards on the table */
export function seatDetails(board, seat, cards) {
  const { scene, captions } = board;
  const side = team(board, seat);
  const sides = [...(side ? [side] : []), ...standings(board, seat)];
  const unmarked = scene.dealer === null || scene.provisional ? "undecided" : "opponent";
  /** @type {[string, Child][]} */
  const rows = [
    ["played_by", captions[seat]],
    ["side", list((sides.length ? sides : [unmarked]).map((key) => t(key)))],
    ["level", rankText(scene.levels[seat])],
    ["points", String(scene.points[seat])],
    ["voids", voidsText(scene.voids[seat]) || t("none_known")],
  ];
  return [
    el(
      "dl.details",
      {},
      rows.map(([key, value]) => value && [el("dt", {}, t(key)), el("dd", {}, value)]),
    ),
    cards && fan(cards),
  ];
}
