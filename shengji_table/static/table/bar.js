// The prompt and the buttons. Each button keeps its place, so none can slide under the pointer.
import { el, once } from "../core/dom.js";
import { command } from "../core/notices.js";
import { isHost, state } from "../core/store.js";
import { showNewGame } from "../dialogs/new-game.js";
import { list, percent, phrase, seatNames, t } from "../text/text.js";
import { chip, failurePhrase, moveChips } from "./cards.js";
import * as moves from "./moves.js";

const NUMBER_KEYS = 9;
// Past these, a small screen shortens the bids, and shows only the best suggestion.
const FEW_BIDS = 2;
const FEW_CARDS = 6;

/** @param {Table} table */
function waitingPhrase(table) {
  const { scene, settings, waiting_for } = table;
  const [names, absent] = [seatNames(table), absentees(table)];
  if (waiting_for.length)
    return t("waiting_for", { names: list(waiting_for.map((seat) => names[seat])) });
  if (settings.paused) return t("paused");
  if (absent.length && scene.phase !== "over")
    return t("waiting_away", { names: list(absent), count: absent.length });
  return t(`waiting_${scene.phase}`, { name: scene.turn === null ? "" : names[scene.turn] });
}

/** The names of those for whom the clock has stopped. @param {Table} table */
const absentees = (table) =>
  seatNames(table).filter((_, seat) => table.seats[seat].away && !table.seats[seat].autoplay);

/** @param {Table} table */
function promptPhrase(table) {
  const { scene, options, offer, settings } = table;
  const { rules } = scene;
  if (state.refusal) return failurePhrase(state.refusal);
  const isStopped = options?.bids && (settings.paused || absentees(table).length > 0);
  if (!options || isStopped) return waitingPhrase(table);
  if (offer)
    return phrase(offer === "pass" ? "prompt_passed" : "prompt_offered", {
      cards: moveChips(offer),
    });
  const lead = rules.throws ? "lead" : "lead_one_unit";
  const play = options.forced ? "forced" : scene.trick.length ? "follow" : lead;
  const bid = scene.dealer === null ? "contest" : "bid";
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
  if (outcome) {
    if (state.summarySeen && table.has_next_deal) return ["next_deal", () => moves.nextDeal(table)];
    return state.summarySeen && isHost()
      ? ["new_game", showNewGame]
      : ["summary", moves.showSummary];
  }
  const isBidding = scene.phase === "bid" || scene.phase === "swap";
  const { bid } = state;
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
    el(
      "",
      { id: "actions" },
      button("take_back", table.can_take_back, () => command("take_back")),
      button("last_trick", scene.last_trick, moves.showLastTrick),
      button("hint", options && settings.hints, moves.askHint),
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

/** @param {Table} table */
function bidButtons({ scene, options, offer }) {
  const bids = options?.bids?.map((bid, index) => {
    const cards = bid.split(" ");
    const onClick = () => moves.makeMove(bid);
    return el(
      "button.bid",
      { key: bid, value: bid, "aria-pressed": (state.bid ?? offer) === bid, onClick },
      index < NUMBER_KEYS && el("kbd", {}, index + 1),
      el("span.verb", {}, `${t(scene.phase)} `),
      chip(cards[0], cards.length),
    );
  });
  const pass =
    (state.bid || (offer && offer !== "pass")) &&
    button("pass", true, () => moves.makeMove("pass"));
  return bids && el(".choices", { marks: { many: bids.length > FEW_BIDS } }, bids, pass);
}

/** @param {Suggestion[]} hint */
function suggestions(hint) {
  const buttons = hint.map(({ move, probability }) =>
    el(
      "button.suggestion",
      { onClick: () => moves.takeSuggestion(move) },
      moveChips(move),
      ` ${percent(probability)}`,
    ),
  );
  const long = hint.flatMap(({ move }) => [...new Set(move.split(" "))]).length > FEW_CARDS;
  return el(".choices.hint", { marks: { long } }, el("span.soft", {}, t("hint_title")), buttons);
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
    state.hint && !settings.guided && suggestions(state.hint),
    bidButtons(table),
    settings.shared && state.chance && el(".timer", { key: state.chance, style }),
  );
}
