// What is said of the position on the felt, and where it can lead.
import { el } from "../core/dom.js";
import { isHost } from "../core/store.js";
import { tryFrom } from "../dialogs/matches.js";
import { moveChips } from "../table/cards.js";
import { botName, percent, phrase, signed, t } from "../text/text.js";
import { frameOf, jumpTo, leaveLine, showLine } from "./loading.js";
import { moverName, reasons, scoreText, verdictPhrase } from "./words.js";

/**
 * The verdict on the move that is about to be made, if that is the reviewed seat's.
 * @param {Review} review
 */
export const judgementAt = ({ shown, analysis, at, line }) =>
  line ? undefined : analysis?.judged.find(({ number }) => number === shown?.frames[at].move);

/** @param {Judgement} judgement @returns {string | null} the model's move, if it is another */
export const rivalOf = ({ verdict, best }) =>
  verdict === "same" || verdict === "forced" ? null : best[0].move;

/** @param {string} id @param {string} key @param {() => void} onClick */
const button = (id, key, onClick) => el("button", { id, onClick }, t(key));

/** @param {Review} review @param {ReviewedDeal} shown @param {Board} board */
function outlook({ analysis, at }, { frames, settled }, board) {
  const { move } = frames[at];
  if (analysis?.result && move >= settled)
    return t("review_result", { score: scoreText(analysis.result, board) });
  const { chance, levels } = analysis?.judged.findLast(({ number }) => number <= move) ?? {};
  if (typeof chance !== "number" || typeof levels !== "number") return null;
  return t("review_value", { chance: percent(chance), levels: signed(levels, 1) });
}

/** @param {Judgement} judgement */
function verdict(judgement) {
  const { move, by } = judgement;
  const mover =
    by.kind === "person" && by.name === "human"
      ? t("played")
      : t("played_as", { name: moverName(by) });
  const rival = rivalOf(judgement);
  return [
    el(
      "p.row",
      {},
      el("span.key.played", {}, mover, " ", moveChips(move)),
      rival && el("span.key.advised", {}, t("advised"), " ", moveChips(rival)),
    ),
    el(`p.judged.${judgement.verdict}`, {}, verdictPhrase(judgement)),
    judgement.verdict === "mistake" && reasons(judgement),
  ];
}

/** @param {Review} review @param {ReviewedDeal} shown @param {Board} board */
function aboutDeal(review, shown, board) {
  const judgement = judgementAt(review);
  const mistakes = review.analysis?.judged.filter((each) => each.verdict === "mistake") ?? [];
  const others = mistakes.filter((each) => each !== judgement);
  const next = others.find(({ number }) => number > shown.frames[review.at].move) ?? others[0];
  return [
    el(
      "",
      { id: "prompt", role: "status" },
      judgement && verdict(judgement),
      el("p.soft", {}, outlook(review, shown, board)),
    ),
    el(
      ".row",
      {},
      judgement &&
        rivalOf(judgement) &&
        button("show-line", "show_line", () => showLine(judgement)),
      judgement &&
        isHost() &&
        button("try-from", "try_from", () => tryFrom(review, judgement.number)),
      next && button("next-mistake", "next_mistake", () => jumpTo(frameOf(shown, next.number))),
    ),
  ];
}

/** @param {Review} review @param {ShownLine} line @param {Board} board */
function aboutLine(review, { judgement, result }, board) {
  const real = review.analysis?.result;
  return [
    el(
      "",
      { id: "prompt", role: "status" },
      el(
        "p",
        {},
        el("b", {}, t("line_title")),
        " ",
        phrase("line_help", { best: moveChips(judgement.best[0].move) }),
      ),
      el("p", {}, t("line_result", { score: scoreText(result, board) })),
      real && el("p.soft", {}, t("line_real", { score: scoreText(real, board) })),
    ),
    el(
      ".row",
      {},
      button("leave-line", "leave_line", leaveLine),
      isHost() && button("try-from", "try_from", () => tryFrom(review, judgement.number)),
    ),
  ];
}

/** @param {Review} review @param {ReviewedDeal} shown @param {Board} board */
export function commentary(review, shown, board) {
  const { line, analysis } = review;
  const judge = analysis?.judge;
  return el(
    "section.commentary",
    { marks: { line } },
    line ? aboutLine(review, line, board) : aboutDeal(review, shown, board),
    el(
      "p.soft",
      { id: "judge" },
      judge ? t("judged_by", { name: botName(judge.name) }) : t("review_loading"),
      judge?.untrained && el("span.warning", {}, " ", t("warning_untrained")),
    ),
  );
}
