// The prompt and the buttons. Each button keeps its place, so none can slide under the pointer.
import { el, once, rem } from "../core/dom.js";
import { command } from "../core/notices.js";
import { isHost, state } from "../core/store.js";
import { showNewGame } from "../dialogs/new-game.js";
import { list, percent, phrase, seatNames, t } from "../text/text.js";
import { chip, failurePhrase, moveChips } from "./cards.js";
import { openingLesson, readOn, taughtBid } from "./coach.js";
import * as moves from "./moves.js";

const NUMBER_KEYS = 9;
const FEW_BIDS = 2; // more are shown without their verb
const REM_FOR_A_HINTED_CHIP = 6;

/** @param {Table} table */
function waitingPhrase(table) {
  const { scene, settings, waiting_for } = table;
  const names = seatNames(table);
  if (waiting_for.length)
    return t("waiting_for", { names: list(waiting_for.map((seat) => names[seat])) });
  if (settings.paused) return t("paused");
  if (isAnyoneAway(table) && scene.phase !== "over") return t("waiting_away");
  return t(`waiting_${scene.phase}`, { name: scene.turn === null ? "" : names[scene.turn] });
}

/** @param {Table} table */
const isAnyoneAway = ({ seats }) => seats.some(({ away, autoplay }) => away && !autoplay);

/** @param {Table} table */
function promptPhrase(table) {
  const { scene, options, offer, settings } = table;
  const { rules } = scene;
  if (openingLesson(table)) return t("prompt_read");
  if (state.refusal) return failurePhrase(state.refusal);
  const isStopped = options?.bids && (settings.paused || isAnyoneAway(table));
  if (!options || isStopped) return waitingPhrase(table);
  if (offer)
    return phrase(offer === "pass" ? "prompt_passed" : "prompt_offered", {
      cards: moveChips(offer),
    });
  const lead = rules.throws ? "lead" : "lead_one_unit";
  const play = options.forced ? "forced" : scene.trick.length ? "follow" : lead;
  const isRunning = table.timed && !settings.shared;
  const bid = isRunning ? "running" : scene.dealer === null ? "contest" : "bid";
  const key = scene.phase === "play" ? play : scene.phase === "bid" ? bid : scene.phase;
  const size = scene.trick[0]?.cards.length ?? rules.bottom_size;
  return t(`prompt_${key}`, { count: rules.calls, chosen: state.chosen.length, size });
}

/**
 * The gold button: its phrase, and what it does if it can be pressed.
 * @param {Table} table
 * @returns {[string, (() => void)?]}
 */
function mainAction(table) {
  const { scene, options, outcome } = table;
  if (openingLesson(table)) return ["read_on", () => readOn(table)];
  if (outcome) {
    if (state.summarySeen && table.has_next_deal) return ["next_deal", () => moves.nextDeal(table)];
    return state.summarySeen && isHost()
      ? ["new_game", showNewGame]
      : ["summary", moves.showSummary];
  }
  const isBidding = scene.phase === "bid" || scene.phase === "swap";
  const bid = state.bid ?? taughtBid(table);
  const { shared, paused } = table.settings;
  if (table.timed && !shared && !bid)
    return [paused ? "deal_on" : "stop_cards", () => moves.setPaused(!paused)];
  if (!options || moves.isHeld(table)) return [isBidding ? "pass" : "play"];
  if (isBidding) return [bid ? scene.phase : "pass", () => moves.makeMove(bid ?? "pass")];
  const isComplete = options.callable
    ? state.calls.length === scene.rules.calls
    : state.chosen.length > 0;
  return [scene.phase, isComplete ? () => moves.makeMove(moves.chosenMove(table)) : undefined];
}

/** @param {string} key @param {unknown} usable @param {() => void} onClick */
const button = (key, usable, onClick) =>
  el("button", { id: `do-${key}`, disabled: !usable, onClick: once(onClick) }, t(key));

/** @param {Table} table */
export function bar(table) {
  const { scene, options, settings, outcome } = table;
  const [key, action] = mainAction(table);
  const primary = {
    id: "primary",
    "data-action": key,
    disabled: !action || state.sending,
    onClick: outcome || table.timed ? once(action) : action,
  };
  const marks = { error: state.refusal, yours: options && !table.timed };
  return el(
    "nav.bar",
    {},
    el("p", { id: "prompt", role: "status", marks }, el("span", {}, promptPhrase(table))),
    state.hint && !settings.guided && suggestions(table, state.hint),
    el(
      "",
      { id: "actions" },
      button("take_back", table.can_take_back, () => command("take_back")),
      button("last_trick", scene.last_trick, moves.showLastTrick),
      button("hint", options && settings.hints && !openingLesson(table), moves.askHint),
      outcome
        ? button("summary", true, moves.showSummary)
        : button(
            "clear",
            state.chosen.length || state.calls.length || state.bid,
            moves.clearChoice,
          ),
      el("button.primary", primary, t(key)),
    ),
  );
}

/** @type {string[]} */
let shownBids = [];

/**
 * While the cards run, a new bid joins the end of the row, so that none slides under a finger.
 * @param {Table} table
 */
function steadyBids({ options, timed }) {
  const bids = options?.bids ?? [];
  const kept = timed ? shownBids.filter((bid) => bids.includes(bid)) : [];
  shownBids = [...new Set([...kept, ...bids])];
  return shownBids;
}

/** @param {Table} table */
function bidButtons(table) {
  const { scene, offer, timed } = table;
  const chosen = state.bid ?? taughtBid(table) ?? offer;
  const bids = steadyBids(table).map((bid, index, all) => {
    const cards = bid.split(" ");
    const onClick = () => moves.makeMove(bid);
    return el(
      "button.bid",
      { key: bid, value: bid, "aria-pressed": chosen === bid, onClick },
      index < NUMBER_KEYS && el("kbd", {}, index + 1),
      !timed && all.length <= FEW_BIDS && `${t(scene.phase)} `,
      chip(cards[0], cards.length),
    );
  });
  const pass = chosen && chosen !== "pass" && button("pass", true, () => moves.makeMove("pass"));
  return el(".choices", { marks: { timed } }, bids, pass);
}

/**
 * Where their cards would not fit they are numbered, and the hand shows the one that is pressed.
 * @param {Table} table
 * @param {Suggestion[]} hint
 */
function suggestions(table, hint) {
  const chips = hint.flatMap(({ move }) => [...new Set(move.split(" "))]).length;
  const fits = chips <= Math.max(hint.length, state.width / rem() / REM_FOR_A_HINTED_CHIP - 2);
  const buttons = hint.map(({ move, probability }, index) =>
    el(
      "button.suggestion",
      { "aria-current": moves.isChosen(table, move), onClick: () => moves.takeSuggestion(move) },
      el("span", {}, fits ? moveChips(move) : t(`hint_${index + 1}`)),
      el("span", {}, percent(probability)),
    ),
  );
  const title = t("hint_title");
  return el(".hint", { role: "group", "aria-label": title, title }, buttons);
}

/**
 * Whatever comes and goes lies in this tray, apart from the bar.
 * @param {Table} table
 */
export function tray(table) {
  const { chance_seconds: seconds, settings } = table;
  const style = { animationDuration: `${seconds}s` };
  return el(
    ".tray",
    {},
    !openingLesson(table) && bidButtons(table),
    settings.shared && state.chance && el(".timer", { key: state.chance, style }),
  );
}
