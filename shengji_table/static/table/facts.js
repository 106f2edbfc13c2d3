// The state of the deal in words, and the card counter.
import { el } from "../core/dom.js";
import { list, rankText, t } from "../text/text.js";
import { callText, chip, RANKS, runs, SYMBOLS } from "./cards.js";
import { scorers, team } from "./sides.js";

const STEPS_SHOWN = 4;

/** @param {string | null} trump */
const trumpMark = (trump) =>
  trump
    ? el(`b.chip.suit-${trump}`, {}, `${SYMBOLS[trump]} ${t(trump)}`)
    : el("b", {}, t("no_trump"));

/** @param {Board} board */
function total(board) {
  const { opponent_points, provisional, rules, seat } = board.scene;
  const whose = scorers(board) ?? (team(board, seat) ? "undecided" : "opponents");
  const step = rules.winning_points / 2;
  /** @param {number} points */
  const along = (points) => `${Math.min(100, (100 * points) / (STEPS_SHOWN * step))}%`;
  return el(
    ".total",
    { title: provisional ? t("provisional_help") : undefined },
    el("span.soft", {}, t(`total_${whose}`)),
    el("span.score", {}, el("b", { id: "total" }, opponent_points), ` / ${rules.winning_points}`),
    provisional && el("span.soft.provisional", {}, t("provisional")),
    el(
      ".meter",
      {},
      el(".fill", { style: { width: along(opponent_points) } }),
      [step, 2 * step, 3 * step].map((points) =>
        el("span.mark", { style: { left: along(points) } }),
      ),
    ),
  );
}

/**
 * Small screens keep only the facts that the felt does not show.
 * @param {Board} board
 * @param {number} deal
 */
export function facts(board, deal) {
  const { scene, names } = board;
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
      fact("trump", undecided ? el("b", {}, t("undecided")) : trumpMark(scene.trump)),
      fact("level", el("b", {}, rankText(scene.level))),
      fact("deal", deal, true),
      fact("dealer", dealer === null ? t("undecided") : names[dealer], true),
      fact("bid", bid && [chip(bid.cards[0], bid.cards.length), " ", names[bid.seat]], true),
      fact("bid", !bid && flipped && [chip(flipped), " ", t("from_bottom")], true),
      fact("calls", calls.length > 0 && calls.map(callLine)),
      fact("friends", calls.length > 0 && (list(friends) || t("none_known")), true),
      fact("bottom", Boolean(bottom?.length) && runs(bottom ?? []), true),
    ),
    total(board),
  );
}

/** @param {Scene} scene */
export function counter({ unseen, trump, level }) {
  /** @param {string} suit @param {string} rank */
  const cell = (suit, rank) => {
    const left = unseen[suit + rank];
    return el("td", { marks: { none: !left, trump: suit === trump || rank === level } }, left);
  };
  const jokers = ["BJ", "LJ"].flatMap((joker) => [
    el("th.joker", {}, t(joker)),
    el("td.trump", { marks: { none: !unseen[joker] } }, unseen[joker]),
  ]);
  const ranks = RANKS.map((rank) => el("th", {}, rankText(rank)));
  const rows = Object.entries(SYMBOLS).map(([suit, symbol], row) =>
    el(
      "tr",
      {},
      el("th", {}, symbol),
      RANKS.map((rank) => cell(suit, rank)),
      jokers[row],
    ),
  );
  const heading = el("tr", {}, el("th"), ranks, el("th.joker"));
  return el(
    "section.counter",
    { "aria-label": t("unseen") },
    el("h3", {}, t("unseen")),
    el("table", {}, el("tbody", {}, heading, rows)),
  );
}
