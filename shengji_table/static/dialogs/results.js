// A deal's summary, and the match's score sheet.
import { el } from "../core/dom.js";
import { hasSeat, isHost } from "../core/store.js";
import { openReview } from "../review/loading.js";
import { callText, chips, fan } from "../table/cards.js";
import { role } from "../table/felt.js";
import { nextDeal } from "../table/moves.js";
import { list, phrase, rankText, seatNames, t } from "../text/text.js";
import { cells, frame, grid } from "./frame.js";
import { bringToTable, showNewGame } from "./new-game.js";
import { showSheet } from "./sheet.js";

/** @param {Outcome} outcome @param {number} seat */
const hasWon = (outcome, seat) => outcome.dealer_side.includes(seat) === outcome.dealer_won;

/** @param {boolean} dealerWon @param {number} levels */
export function resultText(dealerWon, levels) {
  const taken = levels ? "taken_up" : "taken";
  return t(`result_${dealerWon ? ["held", "rout", "shutout"][levels - 1] : taken}`, { levels });
}

/** @param {Outcome} outcome @param {number} seat */
function levelAfter({ levels_after, match_winners }, seat) {
  const level = rankText(levels_after[seat]);
  return match_winners.includes(seat) ? t("past", { level }) : level;
}

/** @param {Outcome} outcome @param {string[]} names */
function explanation(outcome, names) {
  const { buried_calls, burier, dealer, last_winner, bottom_points, multiplier } = outcome;
  const bottom = { points: bottom_points, multiplier, total: bottom_points * multiplier };
  const dug = role(outcome, last_winner) === "opponent";
  const buried = phrase(burier === dealer ? "result_buried_own" : "result_buried_friend", {
    cards: chips(buried_calls.map(callText)),
    name: names[burier],
    points: outcome.points[burier],
  });
  return [
    buried_calls.length > 0 && el("p.callout", { id: "buried-friend" }, buried),
    outcome.bottom.length > 0 &&
      el(
        ".bottom",
        {},
        fan(outcome.bottom),
        el("p", {}, t(dug ? "result_dug" : "result_kept", { name: names[last_winner], ...bottom })),
      ),
  ];
}

/** @param {Table} table @param {Outcome} outcome */
export function summaryDialog(table, outcome) {
  const { settings, scene, has_next_deal } = table;
  const names = seatNames(table);
  const rows = names.map((_, seat) => {
    const rise = outcome.level_gains[seat] ? ` → ${levelAfter(outcome, seat)}` : "";
    const level = rankText(outcome.levels_before[seat]) + rise;
    const row = [names[seat], t(role(outcome, seat)), outcome.points[seat], level];
    return el("tr", { marks: { won: hasWon(outcome, seat) } }, cells(row));
  });
  const winners = settings.single_deal ? [] : outcome.match_winners.map((seat) => names[seat]);
  const content = [
    winners.length > 0 && el("p.callout", {}, t("match_won", { names: list(winners) })),
    el(
      "p",
      { id: "summary-points" },
      hasSeat(table) && el("b", {}, t(hasWon(outcome, scene.seat) ? "you_won" : "you_lost"), " "),
      t("result_points", { points: outcome.opponent_points, needed: scene.rules.winning_points }),
    ),
    explanation(outcome, names),
    grid(
      ["seat", "side", "points", "levels"].map((key) => t(key)),
      rows,
    ),
    has_next_deal && el("p", {}, t("next_dealer", { name: names[outcome.next_dealer] })),
  ];
  return frame(
    resultText(outcome.dealer_won, Math.max(...outcome.level_gains)),
    content,
    [
      ["close"],
      isHost() &&
        !settings.shared && [
          "replay",
          () => bringToTable("replay", { match: table.match, deal: table.deal }),
        ],
      !settings.single_deal && ["sheet", () => showSheet(table.match)],
      ["review", () => openReview(table.match, false, table.deal)],
      has_next_deal ? ["next_deal", () => nextDeal(table)] : isHost() && ["new_game", showNewGame],
    ],
    "title",
  );
}
