// What the review says of a move, a score and a player.
import { el } from "../core/dom.js";
import { moveChips, runs } from "../table/cards.js";
import { scorers } from "../table/sides.js";
import { botName, percent, phrase, signed, t } from "../text/text.js";

// Their means are counts or points, and the others' are chances.
const COUNTS = ["friends", "dealers_friends", "trumps"];
const POINTS = /^(gives|feeds|keeps|digs|saves|\w+_later)$/;
const SHORT_MOVE = 4;

/** @param {Mover} mover */
export function moverName({ name, kind }) {
  if (kind === "unknown") return t("unknown_player");
  if (kind === "person") return name === "human" ? t("person") : name;
  return kind === "autoplay" ? t("on_autoplay", { name: botName(name) }) : botName(name);
}

/** @param {Score} score @param {Board} board */
export const scoreText = ({ won, levels, opponent_points: points }, board) =>
  t(`score_${won}`, {
    levels: t("level_count", { levels: signed(levels), count: Math.abs(levels) }),
    points: t(`scored_${scorers(board) ?? "opponents"}`, { points }),
  });

/** @param {Judgement} judgement */
export const verdictPhrase = ({ verdict, best, loss, noise, chance_loss }) =>
  phrase(`verdict_${verdict}`, {
    best: best.length ? moveChips(best[0].move) : "",
    loss: Math.abs(loss).toFixed(2),
    noise: noise.toFixed(2),
    chance: `${signed(100 * chance_loss)}%`,
  });

/** @param {string} move @param {string} key the phrase that stands for a long one */
const named = (move, key) =>
  new Set(move.split(" ")).size > SHORT_MOVE ? t(key) : moveChips(move);

/** @param {Judgement} judgement @param {Reason} reason */
function sentence({ move, best }, { kind, means, points, cards, suit }) {
  /** @param {number} mean */
  const written = (mean) => {
    if (COUNTS.includes(kind)) return mean.toFixed(1);
    return POINTS.test(kind) ? mean.toFixed(0) : percent(mean);
  };
  return phrase(`why_${kind}`, {
    best: named(best[0].move, "better_move"),
    move: named(move, "played_move"),
    with: written(means[0]),
    without: written(means[1]),
    points_with: points?.[0].toFixed(0),
    points_without: points?.[1].toFixed(0),
    cards: runs(cards),
    suit: suit && t(`suit_${suit}`),
  });
}

/** @param {Judgement} judgement a mistake */
export function reasons(judgement) {
  const told = judgement.reasons.map((each) => sentence(judgement, each));
  return el(
    "ul.reasons",
    {},
    (told.length ? told : [t("why_unclear")]).map((each) => el("li", {}, each)),
  );
}
