// The state of the deal in words, and the card counter.
import { el } from "../core/dom.js";
import { list, rankText, t } from "../text/text.js";
import { callText, chip, chips, RANKS, SYMBOLS } from "./cards.js";

const STEPS_SHOWN = 4;

/** @param {string | null} trump */
export const trumpText = (trump) => (trump ? `${SYMBOLS[trump]} ${t(trump)}` : t("no_trump"));

/** @param {Scene} scene */
function total({ opponent_points, provisional, rules }) {
  const step = rules.winning_points / 2;
  /** @param {number} points */
  const along = (points) => `${Math.min(100, (100 * points) / (STEPS_SHOWN * step))}%`;
  return el(
    ".total",
    { title: provisional ? t("provisional_help") : undefined },
    el("span.soft", {}, t("opponents_total")),
    el("b", { id: "total" }, opponent_points),
    el("span.soft.target", {}, `/ ${rules.winning_points}`),
    provisional && el("span.soft.provisional", {}, t("provisional")),
    el(
      ".meter",
      {},
      el(".fill", { style: { width: along(opponent_points) } }),
      [step, 2 * step, 3 * step].map((points) =>
        el("span.mark", { style: { left: along(points) } }, points),
      ),
    ),
  );
}

/**
 * Small screens keep only the facts that the felt does not show.
 * @param {Board} board
 * @param {number} deal
 */
export function facts({ scene, names }, deal) {
  const { bid, flipped, calls, dealer, bottom } = scene;
  const friends = scene.dealer_side.filter((seat) => seat !== dealer).map((seat) => names[seat]);
  /** @param {Call} call */
  const callLine = (call) =>
    el("span.call", {}, chip(callText(call)), " ", t("call_gone", { count: call.gone }));
  /** @param {string} key @param {Child} value @param {boolean} minor */
  const fact = (key, value, minor = false) =>
    value &&
    el(`.fact.fact-${key}`, { marks: { minor } }, el("dt", {}, t(key)), el("dd", {}, value));
  const undecided = scene.phase === "bid" && !bid;
  return el(
    "section.facts",
    {},
    el(
      "dl",
      {},
      fact("trump", el("b", {}, undecided ? t("undecided") : trumpText(scene.trump))),
      fact("level", el("b", {}, rankText(scene.level))),
      fact("deal", deal, true),
      fact("dealer", dealer === null ? t("undecided") : names[dealer], true),
      fact("bid", bid && [chip(bid.cards[0], bid.cards.length), " ", names[bid.seat]], true),
      fact("bid", !bid && flipped && [chip(flipped), " ", t("from_bottom")], true),
      fact("calls", calls.length > 0 && calls.map(callLine)),
      fact("friends", list(friends) || (calls.length > 0 && t("none_known")), true),
      fact("bottom", Boolean(bottom?.length) && chips(bottom ?? []), true),
    ),
    total(scene),
  );
}

/** @param {Scene} scene */
export function counter({ unseen, trump, level }) {
  /** @param {string} suit @param {string} rank */
  const cell = (suit, rank) => {
    const left = unseen[suit + rank];
    return el("td", { marks: { none: !left, trump: suit === trump || rank === level } }, left);
  };
  const jokers = ["BJ", "LJ"].map((joker) => el("span", {}, chip(joker), ` ${unseen[joker]}`));
  const ranks = RANKS.map((rank) => el("th", {}, rankText(rank)));
  const rows = Object.entries(SYMBOLS).map(([suit, symbol]) =>
    el(
      "tr",
      {},
      el("th", {}, symbol),
      RANKS.map((rank) => cell(suit, rank)),
    ),
  );
  return el(
    "section.counter",
    {},
    el("h3.row", {}, el("span.grow", {}, t("unseen")), jokers),
    el("table", {}, el("tbody", {}, el("tr", {}, el("th"), ranks), rows)),
  );
}
