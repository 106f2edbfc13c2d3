// What has happened in the deal, in words.
import { el } from "../core/dom.js";
import { phrase, t } from "../text/text.js";
import { chips, runs } from "./cards.js";

export const BEFORE_PLAY = ["bid", "overturn", "swap", "dealer", "flip", "take", "bury", "call"];
export const BIDS = ["bid", "overturn", "swap"];
export const PLAYS = ["play", "throw", "ruff", "bomb"];

/** @param {Entry} entry @param {string[]} names */
export function entryPhrase({ kind, seat, cards, points, led }, names) {
  const written = kind === "call" || kind === "own_call" ? chips(cards) : runs(cards);
  return phrase(`log_${kind}`, { name: names[seat], cards: written, points, led: runs(led ?? []) });
}

/**
 * A dealer's play of its own called copy gets a line of its own.
 * @param {Entry[]} log
 * @returns {Entry[]}
 */
export const spelledOut = (log) =>
  log.flatMap((entry) =>
    entry.own_calls ? [entry, { ...entry, kind: "own_call", cards: entry.own_calls }] : [entry],
  );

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
