// What the player does in a deal, and how the page follows the table.
import { ask } from "../core/link.js";
import { command, report, show } from "../core/notices.js";
import { liveTable, state, update } from "../core/store.js";
import { callText } from "./cards.js";
import { idsOf } from "./hand.js";

/** @type {Record<Pace, number>} */
const SUMMARY_DELAY_MS = { slow: 2400, normal: 1700, fast: 900, instant: 0 };

/** @param {Table | null | undefined} one @param {Table | null | undefined} other */
export const isSameDeal = (one, other) => one?.match === other?.match && one?.deal === other?.deal;

/**
 * Cards that are chosen stay so, for as long as they are in the hand.
 * @param {ServerState} server
 */
export function follow(server) {
  const [before, table] = [liveTable(), server.table];
  if (table?.moment === before?.moment) return update({ link: "open", server });
  // Among people the deal does not wait, so nothing is left open over a new one.
  const uncovered = table?.settings.shared &&
    !isSameDeal(before, table) && { dialog: null, review: null };
  const hand = table?.scene.hand ?? [];
  const kept = isSameDeal(before, table) && !state.sending ? state.chosen : [];
  const forced = table?.options?.forced;
  update({
    link: "open",
    server,
    chosen: forced ? idsOf(hand, forced) : kept.filter((id) => hand.some((each) => each.id === id)),
    calls: [],
    bid: null,
    hint: null,
    reasons: [],
    refusal: null,
    sending: false,
    summarySeen: false,
    ...uncovered,
  });
  if (table?.outcome) {
    const isDue = () => liveTable()?.moment === table.moment && !state.summarySeen;
    const isFree = () => !state.dialog && !state.review;
    setTimeout(
      () => isDue() && isFree() && showSummary(),
      SUMMARY_DELAY_MS[state.preferences.pace],
    );
  }
  if (table?.settings.guided && table.options && !table.options.bids && !forced) askHint();
}

export function showSummary() {
  const table = liveTable();
  if (table) update({ summarySeen: true, dialog: { kind: "summary", table } });
}

/** @param {Table} table @param {string} bid it is made at the seat's next chance */
function offer({ match, deal, scene }, bid) {
  update({ bid: null, hint: null });
  return command("offer", { match, deal, phase: scene.phase, bid });
}

/**
 * A second call for the same position does nothing, and one for the next position counts at once.
 * @param {string} move
 */
export async function makeMove(move) {
  const table = liveTable();
  if (!table || state.sending) return;
  if (table.timed) return offer(table, move);
  const { moment } = table;
  update({ sending: true, bid: null, refusal: null });
  const refusal = await ask("move", { moment, move }).then(
    () => null,
    (failure) => failure,
  );
  if (liveTable()?.moment === moment) update({ sending: false, refusal });
}

/** @param {Table} table */
export function chosenMove({ scene, options }) {
  const cards = scene.hand.filter(({ id }) => state.chosen.includes(id)).map(({ card }) => card);
  return (options?.callable ? state.calls.map(callText) : cards).join(" ");
}

/** @param {Table} table @param {string} move */
export function isChosen(table, move) {
  const chosen = table.options?.bids ? (state.bid ?? "pass") : chosenMove(table);
  const [one, other] = [chosen, move].map((each) => each.split(" ").sort().join(" "));
  return one === other;
}

/** @param {string} move */
export function takeSuggestion(move) {
  const table = liveTable();
  const words = move.split(" ");
  if (table?.options?.bids) update({ bid: move === "pass" ? null : move, refusal: null });
  if (table?.options?.playable) update({ chosen: idsOf(table.scene.hand, words), refusal: null });
  if (table?.options?.callable) {
    const parts = words.map((word) => word.split("#"));
    update({ calls: parts.map(([card, copy]) => ({ card, copy: Number(copy) })), refusal: null });
  }
}

export async function askHint() {
  // A lone player's cards would run on before the hint could be read.
  if (liveTable()?.timed && !liveTable()?.settings.shared) await setPaused(true);
  const moment = liveTable()?.moment;
  const answer = await ask("hint", { moment }).catch(report);
  if (!answer || liveTable()?.moment !== moment) return;
  update({ hint: answer.best, reasons: answer.reasons });
  takeSuggestion(answer.best[0].move);
}

export const clearChoice = () => update({ chosen: [], calls: [], bid: null, refusal: null });
export const showLastTrick = () => show({ kind: "last_trick" });

/** @param {Table} table */
export const nextDeal = (table) => command("next_deal", { match: table.match, after: table.deal });

/** @param {boolean} on */
export const setPaused = (on) => command("pause", { on });

/** Among people, nobody moves in a pause, or while a take-back is asked for. @param {Table} table */
export const isHeld = ({ settings, take_back }) =>
  settings.shared && (settings.paused || take_back !== null);

/** @param {number} seat @param {boolean} on */
export const setAutoplay = (seat, on) => command("autoplay", { seat, on });
