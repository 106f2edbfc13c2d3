// The line above the trick. News waits its turn there, however fast the play goes on.
import { el } from "../core/dom.js";
import { liveTable, update } from "../core/store.js";
import { t } from "../text/text.js";
import { BEFORE_PLAY, entryPhrase, spelledOut } from "./log.js";
import { isSameDeal } from "./moves.js";

const GLANCE_MS = 1200;
// How long each kind is shown. What only needs a glance can also be read off the cards.
/** @type {Record<string, number>} */
const READING_MS = {
  bid: GLANCE_MS,
  overturn: GLANCE_MS,
  dealer: GLANCE_MS,
  call: GLANCE_MS,
  ruff: GLANCE_MS,
  bomb: GLANCE_MS,
  flip: 2000,
  swap: 2000,
  throw: 2000,
  join: 2500,
  own_call: 3000,
  reveal: 3000,
  fail: 4000,
};

/** @type {Entry[]} */
let waiting = [];
let timer = 0;

/** @param {Entry[]} log */
const newsIn = (log) => spelledOut(log).filter(({ kind }) => kind in READING_MS);

/**
 * A finished trick stays on the table until the next lead.
 * @param {Entry} entry
 * @param {Scene} scene
 */
function isOnTable({ kind, trick }, scene) {
  if (BEFORE_PLAY.includes(kind)) return !scene.tricks && !scene.trick.length;
  return trick >= scene.tricks - Number(!scene.trick.length);
}

function showNext() {
  const scene = liveTable()?.scene;
  waiting = waiting.filter(
    (entry) => scene && (READING_MS[entry.kind] > GLANCE_MS || isOnTable(entry, scene)),
  );
  const announced = waiting.shift() ?? null;
  clearTimeout(timer);
  timer = announced ? setTimeout(showNext, READING_MS[announced.kind]) : 0;
  update({ announced });
}

/**
 * Queue what has happened since the last state.
 * @param {State} before
 */
export function announce(before) {
  const [earlier, table] = [before.server?.table, liveTable()];
  if (earlier?.moment === table?.moment) return;
  if (earlier && table && isSameDeal(earlier, table) && table.log.length >= earlier.log.length) {
    waiting.push(...newsIn(table.log.slice(earlier.log.length)));
    if (!timer) showNext();
  } else {
    waiting = [];
    showNext();
  }
}

/** @param {Board} board */
function weightiest({ scene, log }) {
  const news = newsIn(log).filter((entry) => isOnTable(entry, scene));
  const weight = Math.max(...news.map(({ kind }) => READING_MS[kind]));
  return news.findLast(({ kind }) => BEFORE_PLAY.includes(kind) || READING_MS[kind] === weight);
}

/** @param {Scene} scene */
function trickStatus({ phase, tricks, trick, trick_points: points }) {
  const number = t("trick_number", { trick: tricks + 1 });
  return phase === "play" && (trick.length ? `${number} · ${t("at_stake", { points })}` : number);
}

/** @param {Board} board @param {Entry | null} [announced] */
export function announcement(board, announced) {
  const { scene, names } = board;
  const entry = announced ?? weightiest(board);
  const isLate = entry && !isOnTable(entry, scene) && !BEFORE_PLAY.includes(entry.kind);
  return el(
    ".news",
    {},
    el(
      "",
      { role: "status" },
      entry &&
        el(
          `p.announcement.entry-${entry.kind}`,
          { key: `${entry.kind} ${entry.seat} ${entry.trick}` },
          isLate && `${t("trick_number", { trick: entry.trick + 1 })} · `,
          entryPhrase(entry, names),
        ),
    ),
    !entry && el("p.status", {}, trickStatus(scene)),
  );
}
