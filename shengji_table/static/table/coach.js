// The guided deal. It opens with the aim of the game, and each later lesson follows from the
// position, so the player may stray.
import { el } from "../core/dom.js";
import { remember } from "../core/storage.js";
import { state, update } from "../core/store.js";
import { phrase, seatNames, t } from "../text/text.js";
import { callText, chips, SYMBOLS } from "./cards.js";
import { isChosen, setAutoplay } from "./moves.js";
import { role } from "./sides.js";

const OPENING = ["points", "target", "friends"];
const TRICKS_TAUGHT = 4;
// The guide goes on to here if the player has not yet had to follow suit.
const MOST_TRICKS_TAUGHT = 8;
let tricksToTeach = MOST_TRICKS_TAUGHT;

/**
 * The opening lesson that has yet to be read. Until all have been, the gold button turns the page.
 * @param {Table} table
 * @returns {string | undefined}
 */
export function openingLesson({ settings, match }) {
  const [where, last] = state.lessonRead.split(" ");
  return settings.guided ? OPENING[where === match ? OPENING.indexOf(last) + 1 : 0] : undefined;
}

/** @param {Table} table */
export function readOn(table) {
  const lessonRead = `${table.match} ${openingLesson(table)}`;
  remember("lessonRead", lessonRead);
  update({ lessonRead });
}

/** The biggest bid, while nobody has bid. @param {Table} table */
export function taughtBid({ settings, options, scene }) {
  const bids = settings.guided && !scene.bid ? (options?.bids ?? []) : [];
  return bids.reduce((most, bid) => (bid.length > most.length ? bid : most), "") || null;
}

/** @param {Scene} scene */
function followingLesson({ trick, hand, trump, level }) {
  const led = trick[0].cards[0];
  const isTrump = !(led[0] in SYMBOLS) || led[0] === trump || led[1] === level;
  const held = hand.filter((each) =>
    isTrump ? each.trump : !each.trump && each.card[0] === led[0],
  );
  if (held.length >= trick[0].cards.length) return "follow";
  return held.length ? "short" : isTrump || !hand.some((each) => each.trump) ? "discard" : "void";
}

/** @param {Table} table */
function lesson(table) {
  const { scene, options } = table;
  const { phase, trick, tricks } = scene;
  if (phase === "over") return phase;
  if (phase === "bid") return taughtBid(table) ? "bid" : options ? "rebid" : "bidding";
  if (!options) return `watch_${phase}`;
  if (phase !== "play") return phase;
  return trick.length ? followingLesson(scene) : tricks ? "lead" : "first_lead";
}

/** Where the player stands, once that is not plain from being the dealer. @param {Table} table */
function stake(table) {
  const { scene } = table;
  const own = role(scene, scene.seat);
  if (scene.phase !== "play" || own === "dealer" || scene.dealer === null) return null;
  const open = scene.calls.filter(({ gone = 0, copy }) => gone < copy);
  const mayJoin = open.filter(({ card }) => scene.hand.some((held) => held.card === card));
  const key = own === "friend" ? own : mayJoin.length ? "undecided" : own;
  const values = { name: seatNames(table)[scene.dealer], cards: chips(mayJoin.map(callText)) };
  return el("span.stake", { "data-stake": key }, phrase(`coach_as_${key}`, values), " ");
}

/** The suggestion's reasons, for as long as it is what is chosen. @param {Table} table */
function suggestion(table) {
  if (!state.hint || !state.reasons.length || !isChosen(table, state.hint[0].move)) return null;
  return state.reasons.map((code) =>
    el("span.reason", { "data-reason": code }, " ", t(`reason_${code}`)),
  );
}

/** @param {Table} table */
export function coach(table) {
  const { scene, outcome, seats } = table;
  const opening = openingLesson(table);
  const topic = opening ?? lesson(table);
  if (scene.phase === "bid") tricksToTeach = MOST_TRICKS_TAUGHT;
  if (topic === "follow") {
    tricksToTeach = Math.min(tricksToTeach, Math.max(TRICKS_TAUGHT, scene.tricks + 1));
  }
  const canFinish = scene.tricks >= tricksToTeach && !outcome && !seats[scene.seat].autoplay;
  const finish = { id: "coach-finish", onClick: () => setAutoplay(scene.seat, true) };
  return el(
    "section",
    { id: "coach", role: "status", "data-lesson": topic },
    el(
      "p",
      {},
      el("b", {}, t("coach_title")),
      " ",
      !opening && stake(table),
      t(`coach_${topic}`),
      !opening && suggestion(table),
    ),
    canFinish && !opening && el("button", finish, t("coach_finish")),
  );
}
