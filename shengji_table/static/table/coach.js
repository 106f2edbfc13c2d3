// The guided deal's lessons. Each follows from the position, so the player may stray.
import { el } from "../core/dom.js";
import { state } from "../core/store.js";
import { t } from "../text/text.js";
import { SYMBOLS } from "./cards.js";
import { setAutoplay } from "./moves.js";

const TRICKS_TAUGHT = 4;
// The guide goes on to here if the player has not yet had to follow suit.
const MOST_TRICKS_TAUGHT = 8;
let tricksToTeach = MOST_TRICKS_TAUGHT;

/** @param {Table} table */
function lesson({ scene, options }) {
  const { phase, trick, tricks, hand, trump, level } = scene;
  if (phase === "over" || phase === "bid") return phase;
  if (!options) return "watch";
  if (phase !== "play") return phase;
  if (!trick.length) return tricks ? "lead" : "first_lead";
  const led = trick[0].cards[0];
  const isSideSuit = led[0] in SYMBOLS && led[0] !== trump && led[1] !== level;
  const holdsSuit = hand.some((held) => !held.trump && held.card[0] === led[0]);
  return isSideSuit && !holdsSuit ? "void" : "follow";
}

/** @param {string} code */
const because = (code) => el("span.reason", { "data-reason": code }, " ", t(`reason_${code}`));

/** @param {Table} table */
export function coach(table) {
  const { scene, outcome, seats } = table;
  const topic = lesson(table);
  if (topic === "bid") tricksToTeach = MOST_TRICKS_TAUGHT;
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
      t(`coach_${topic}`),
      state.reasons.map(because),
    ),
    canFinish && el("button", finish, t("coach_finish")),
  );
}
