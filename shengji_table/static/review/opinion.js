// The model's opinion of a deal: the graphs, the grade, and each move's verdict.
import { el } from "../core/dom.js";
import { moveChips } from "../table/cards.js";
import { list, signed, t } from "../text/text.js";
import { frameOf, jumpTo } from "./loading.js";
import { line, placed, plot } from "./plot.js";
import { moverName, scoreText, verdictPhrase } from "./words.js";

const WORST_SHOWN = 3;
const MOST_LEVELS = 3;
const TRICK_LABELS = 8;

/** @param {ReviewedDeal} shown @param {Analysis} analysis @param {number} at */
function graphs(shown, { judged, result, total }, at) {
  const last = Math.max(1, shown.frames.length - 1);
  const estimates = judged.flatMap(({ number, verdict, chance, levels }) =>
    number < shown.settled && chance !== null && levels !== null
      ? [{ verdict, chance, levels, x: frameOf(shown, number) / last }]
      : [],
  );
  const known = [frameOf(shown, shown.settled) / last, 1].flatMap((x) =>
    result && judged.length === total
      ? [{ x, chance: Number(result.won), levels: result.levels }]
      : [],
  );
  /**
   * @param {string} key
   * @param {string[]} scale
   * @param {(point: { chance: number, levels: number }) => number} height
   */
  const graph = (key, scale, height) => {
    const marks = estimates
      .filter(({ verdict }) => verdict === "mistake" || verdict === "better")
      .map((each) => el(`.dot.${each.verdict}`, { style: placed({ x: each.x, y: height(each) }) }));
    const curve = line([...estimates, ...known].map((each) => ({ x: each.x, y: height(each) })));
    const cursor = el(".cursor", { style: { left: `${(100 * at) / last}%` } });
    return [
      el("h3", {}, t(key)),
      plot(t(key), scale, [curve, cursor, marks], (x) => jumpTo(Math.round(x * last))),
    ];
  };
  const leads = shown.frames.flatMap(({ scene }, frame) =>
    scene.phase === "play" && !scene.trick.length ? [{ trick: scene.tricks + 1, frame }] : [],
  );
  const ticks = leads
    .filter((_, index) => index % Math.ceil(leads.length / TRICK_LABELS) === 0)
    .map(({ trick, frame }) => el("span", { style: { left: `${(100 * frame) / last}%` } }, trick));
  const levelScale = [signed(MOST_LEVELS), "0", signed(-MOST_LEVELS)];
  return el(
    "section.graphs",
    {},
    graph("chance", ["100%", "50%", "0%"], ({ chance }) => chance),
    graph("expected_levels", levelScale, ({ levels }) =>
      Math.max(0, Math.min(1, 0.5 + levels / MOST_LEVELS / 2)),
    ),
    el(".ticks", {}, ticks),
    el("p.soft", {}, t("levels_help")),
  );
}

/** @param {ModelScore} model @param {Board} board */
function modelsScore({ other_side, stand_ins, ...score }, board) {
  const side = other_side?.map((seat) => board.names[seat]);
  return [
    t("model_scored", { score: scoreText(score, board) }),
    side && t("model_other_side", { names: list(side) }),
    stand_ins && t("model_stand_ins"),
  ]
    .filter(Boolean)
    .join(" ");
}

/** Each player of the seat has one, for their own moves. @param {Grade} grade @param {Board} board */
function graded(grade, { names, scene }) {
  const isYours = grade.by.name === "human" && names[scene.seat] === t("you");
  const name = isYours ? t("you") : moverName(grade.by);
  /** @param {"lost" | "small_losses" | "gained"} key */
  const sum = (key) =>
    grade[key] > 0 && el(`p.${key}`, {}, t(`grade_${key}`, { levels: grade[key].toFixed(2) }));
  return el(
    ".graded",
    {},
    el(".grade", {}, el("span.soft", {}, t("grade")), el("b", {}, grade.grade)),
    el(
      "",
      {},
      el("h3", {}, t("grade_of", { name, count: grade.moves })),
      sum("lost") || el("p", {}, t("grade_clean")),
      sum("small_losses"),
      sum("gained"),
    ),
  );
}

/** @param {Analysis} analysis @param {Board} board */
function ending({ ending, result, judged, total }, board) {
  if (!ending) return el("section", {}, t("review_progress", { done: judged.length, total }));
  return el(
    "section.ending",
    { id: "ending" },
    ending.grades.map((grade) => graded(grade, board)),
    el("p.soft", {}, t("grade_help")),
    result && el("p", {}, t("review_result", { score: scoreText(result, board) })),
    ending.model && el("p.soft", { id: "model-score" }, modelsScore(ending.model, board)),
  );
}

/** @param {ReviewedDeal} shown @param {Analysis} analysis @param {number} at @param {Board} board */
export function opinion(shown, analysis, at, board) {
  /** @param {Judgement} judgement */
  const row = (judgement) => {
    const frame = frameOf(shown, judgement.number);
    const { phase, tricks } = shown.frames[frame].scene;
    return el(
      `button.verdict.${judgement.verdict}`,
      { "aria-current": frame === at, onClick: () => jumpTo(frame) },
      el("span.soft", {}, phase === "play" ? t("trick_number", { trick: tricks + 1 }) : t(phase)),
      el("span", {}, moveChips(judgement.move)),
      el("span.why", {}, verdictPhrase(judgement)),
    );
  };
  const choices = analysis.judged.filter(({ verdict }) => verdict !== "forced");
  const mistakes = choices.filter(({ verdict }) => verdict === "mistake");
  const worst = mistakes.sort((one, other) => other.loss - one.loss).slice(0, WORST_SHOWN);
  return [
    ending(analysis, board),
    worst.length > 0 &&
      el("section", { id: "worst" }, el("h3", {}, t("worst_moves")), worst.map(row)),
    graphs(shown, analysis, at),
    el("section", { id: "choices" }, el("h3", {}, t("all_moves")), choices.map(row)),
  ];
}
