// How a deal came out: who won, why, and the levels that were really climbed.
import { el } from "../core/dom.js";
import { isHost } from "../core/store.js";
import { openReview } from "../review/loading.js";
import { callText, chips, fan } from "../table/cards.js";
import { liveBoard } from "../table/felt.js";
import { nextDeal } from "../table/moves.js";
import { hasWon, role, scorers, standings, team } from "../table/sides.js";
import { list, phrase, rankText, t } from "../text/text.js";
import { cells, frame, grid } from "./frame.js";
import { bringToTable, showNewGame } from "./new-game.js";
import { showSheet } from "./sheet.js";

/**
 * @param {boolean} dealerWon
 * @param {number} gain the levels that the points are worth
 * @param {number[]} climbs each winner's, which the last level may have cut short
 * @param {string | null} side "us" or "them", if the page speaks so
 */
export function resultText(dealerWon, gain, climbs = [gain], side = null) {
  const [least, most] = [Math.min(...climbs), Math.max(...climbs)];
  const levels = least === most ? most : t("level_range", { least, most });
  const deed = `${dealerWon ? "held" : "taken"}${most ? "_up" : ""}`;
  const feat = dealerWon && gain > 1 ? t(gain === 2 ? "result_rout" : "result_shutout") : "";
  return feat + t(`result_${deed}${side ? `_${side}` : ""}`, { levels });
}

/** @param {Board} board @param {Outcome} outcome @param {number[]} champions */
function headline(board, outcome, champions) {
  const winners = [...board.names.keys()].filter((seat) => hasWon(outcome, seat));
  const side = team(board, winners[0]);
  if (champions.length) {
    const names = list(champions.map((seat) => board.names[seat]));
    return side ? t(`match_won_${side}`) : t("match_won", { names });
  }
  const climbs = winners.map((seat) => outcome.climbs[seat]);
  return resultText(outcome.dealer_won, Math.max(...outcome.level_gains), climbs, side);
}

/** @param {Table} table @param {Outcome} outcome */
function lastLevelNote({ scene: { rules }, has_next_deal }, outcome) {
  const last = String(rules.last_level);
  const values = { level: rankText(last) };
  const isCut = outcome.climbs.some((climb, seat) => climb < outcome.level_gains[seat]);
  if (has_next_deal && rules.defend_last_level && outcome.levels_after.includes(last))
    return el("p.callout", { id: "last-level" }, t("must_defend", values));
  return isCut && el("p.soft", { id: "last-level" }, t("last_level_reached", values));
}

/** @param {Board} board @param {Outcome} outcome */
function explanation({ names }, outcome) {
  const { buried_calls, burier, dealer, last_winner, bottom_points, multiplier } = outcome;
  const bottom = { points: bottom_points, multiplier, total: bottom_points * multiplier };
  const dug = role(outcome, last_winner) === "opponent";
  const buried = phrase(burier === dealer ? "result_buried_own" : "result_buried_friend", {
    cards: chips(buried_calls.map(callText)),
    name: names[burier],
    points: outcome.points[burier],
  });
  const fate = bottom_points ? (dug ? "dug" : "kept") : "bare";
  return [
    buried_calls.length > 0 && el("p.callout", { id: "buried-friend" }, buried),
    outcome.bottom.length > 0 &&
      el(
        ".bottom",
        {},
        fan(outcome.bottom),
        el("p", {}, t(`result_${fate}`, { name: names[last_winner], ...bottom })),
      ),
  ];
}

/** @param {Board} board @param {Outcome} outcome @param {number[]} champions */
function bySeat(board, outcome, champions) {
  const rows = board.names.map((name, seat) => {
    const [before, after] = [outcome.levels_before, outcome.levels_after].map((levels) =>
      rankText(levels[seat]),
    );
    const level =
      (outcome.climbs[seat] ? `${before} → ${after}` : before) +
      (champions.includes(seat) ? ` · ${t("champion")}` : "");
    const [side, own] = [team(board, seat), standings(board, seat)];
    const sides =
      side && own[0] !== "partner" ? [side, ...own.filter((key) => key === "dealer")] : own;
    const row = [
      name,
      list((sides.length ? sides : ["opponent"]).map((key) => t(key))),
      outcome.points[seat],
      level,
    ];
    return el("tr", { marks: { won: hasWon(outcome, seat) } }, cells(row));
  });
  return grid(
    ["seat", "side", "trick_points", "levels"].map((key) => t(key)),
    rows,
  );
}

/** @param {Table} table @param {Outcome} outcome */
export function summaryDialog(table, outcome) {
  const { settings, scene, has_next_deal } = table;
  const board = liveBoard(table);
  const champions = settings.single_deal ? [] : outcome.match_winners;
  const points = { points: outcome.opponent_points, needed: scene.rules.winning_points };
  const content = [
    el(
      "p",
      { id: "summary-points" },
      !board.onlooker && el("b", {}, t(hasWon(outcome, scene.seat) ? "you_won" : "you_lost"), " "),
      t(`result_points_${scorers(board) ?? "opponents"}`, points),
    ),
    explanation(board, outcome),
    bySeat(board, outcome, champions),
    !champions.length && lastLevelNote(table, outcome),
    has_next_deal && el("p", {}, t("next_dealer", { name: board.names[outcome.next_dealer] })),
  ];
  return frame(
    headline(board, outcome, champions),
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
