// What has happened in the deal: all of it as a log, and the latest as announcements.
import { el } from "../core/dom.js";
import { phrase, t } from "../text/text.js";
import { chips } from "./cards.js";

const BEFORE_PLAY = ["bid", "overturn", "swap", "dealer", "flip", "take", "bury", "call"];
const QUIET = ["play", "win", "bottom", "kept", "take", "bury"];
export const BIDS = ["bid", "overturn", "swap"];
export const PLAYS = ["play", "throw", "ruff", "bomb"];
const ANNOUNCED_AT_ONCE = 2;

/** @param {Entry} entry @param {string[]} names */
export const entryPhrase = ({ kind, seat, cards, points, led }, names) =>
  phrase(`log_${kind}`, { name: names[seat], cards: chips(cards), points, led: chips(led ?? []) });

/**
 * A dealer's play of its own called copy gets a line of its own.
 * @param {Entry[]} log
 * @returns {Entry[]}
 */
const spelledOut = (log) =>
  log.flatMap((entry) =>
    entry.own_calls ? [entry, { ...entry, kind: "own_call", cards: entry.own_calls }] : [entry],
  );

/**
 * A finished trick stays on the table until the next lead.
 * @param {Scene} scene
 */
export const trickOnTable = (scene) => scene.tricks - Number(scene.tricks && !scene.trick.length);

/**
 * They last as long as the trick that they belong to.
 * @param {Board} board
 */
export function announcements({ scene, log, names }) {
  const told = spelledOut(log)
    .map((entry, index) => ({ entry, index }))
    .filter(({ entry }) => !QUIET.includes(entry.kind) && entry.trick >= trickOnTable(scene))
    .filter(({ entry }) => !(scene.trick.length && BEFORE_PLAY.includes(entry.kind)));
  return el(
    ".announcements",
    { role: "status" },
    told
      .slice(-ANNOUNCED_AT_ONCE)
      .map(({ entry, index }) => el(".announcement", { key: index }, entryPhrase(entry, names))),
  );
}

/**
 * The newest trick first, each in its own order.
 * @param {Board} board
 */
export function logList({ log, names }) {
  /** @type {Map<string, Entry[]>} */
  const parts = new Map();
  for (const entry of spelledOut(log)) {
    const early = BEFORE_PLAY.includes(entry.kind);
    const title = early ? t("before_play") : t("trick_number", { trick: entry.trick + 1 });
    parts.set(title, [...(parts.get(title) ?? []), entry]);
  }
  const sections = [...parts]
    .reverse()
    .map(([title, entries]) => [
      el("h3", {}, title),
      entries.map((entry) => el(`p.entry-${entry.kind}`, {}, entryPhrase(entry, names))),
    ]);
  return el(".log", {}, log.length ? sections : el("p.soft", {}, t("log_empty")));
}
