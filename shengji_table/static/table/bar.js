// The prompt and the buttons. Each button keeps its place, so none can slide under the pointer.
import { el } from "../core/dom.js";
import { command } from "../core/notices.js";
import { isHost, state } from "../core/store.js";
import { showNewGame } from "../dialogs/new-game.js";
import { list, percent, phrase, seatNames, t } from "../text/text.js";
import { chip, failurePhrase, moveChips } from "./cards.js";
import * as moves from "./moves.js";

const NUMBER_KEYS = 9;

/** @param {Table} table */
function waitingPhrase(table) {
  const { scene, seats, settings, waiting_for } = table;
  const names = seatNames(table);
  if (waiting_for.length)
    return t("waiting_for", { names: list(waiting_for.map((seat) => names[seat])) });
  if (settings.paused) return t("paused");
  if (scene.turn === null) return t(`waiting_${scene.phase}`);
  const { away, autoplay } = seats[scene.turn];
  return t(`waiting_${away && !autoplay ? "away" : scene.phase}`, { name: names[scene.turn] });
}

/** @param {Table} table */
function promptPhrase(table) {
  const { scene, options, offer, rules } = table;
  if (state.refusal) return failurePhrase(state.refusal);
  if (!options) return waitingPhrase(table);
  if (offer)
    return phrase(offer === "pass" ? "prompt_passed" : "prompt_offered", {
      cards: moveChips(offer),
    });
  const lead = rules.throws ? "lead" : "lead_one_unit";
  const play = options.forced ? "forced" : scene.trick.length ? "follow" : lead;
  const bid = scene.dealer === null ? "contest" : "bid";
  const key = scene.phase === "play" ? play : scene.phase === "bid" ? bid : scene.phase;
  return t(`prompt_${key}`, { count: state.chosen.length, size: scene.trick[0]?.cards.length });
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
  if (!options) return [isBidding ? "pass" : "play"];
  if (isBidding) return ["pass", () => moves.makeMove("pass")];
  const isComplete = options.callable ? state.calls.length === 2 : state.chosen.length > 0;
  return [scene.phase, isComplete ? () => moves.makeMove(moves.chosenMove(table)) : undefined];
}

/** @param {string} key @param {unknown} usable @param {() => void} onClick */
const button = (key, usable, onClick) =>
  el("button", { id: `do-${key}`, disabled: !usable, onClick }, t(key));

/** @param {Table} table */
export function bar(table) {
  const { scene, options, settings, outcome } = table;
  const [key, action] = mainAction(table);
  const primary = {
    id: "primary",
    "data-action": key,
    disabled: !action || state.sending,
    // A double click is one click.
    onClick: (/** @type {MouseEvent} */ event) => event.detail !== 2 && action?.(),
  };
  const marks = { error: state.refusal, yours: options };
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
        : button("clear", state.chosen.length + state.calls.length, moves.clearChoice),
      el("button.primary", primary, t(key)),
    ),
  );
}

/** @param {Table} table */
function bidButtons({ scene, options, offer, settings }) {
  const bids = options?.bids?.map((bid, index) => {
    const cards = bid.split(" ");
    /** @param {MouseEvent} event */
    const onClick = (event) => event.detail !== 2 && moves.makeMove(bid);
    return el(
      "button.bid",
      { key: bid, value: bid, "aria-pressed": offer === bid, onClick },
      index < NUMBER_KEYS && el("kbd", {}, index + 1),
      `${t(scene.phase)} `,
      chip(cards[0], cards.length),
    );
  });
  const canSkip = scene.dealing && !settings.shared;
  const skip = canSkip && button("pass_until_dealt", true, () => moves.makeMove("pass", true));
  return bids && el(".choices", {}, bids, skip);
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
  return el(".choices.hint", {}, el("span.soft", {}, t("hint_title")), buttons);
}

/** @param {Table} table @param {NonNullable<Table["take_back"]>} request */
function consent(table, { seat, waiting }) {
  const names = seatNames(table);
  const isAsked = waiting.includes(table.scene.seat);
  /** @param {string} key @param {boolean} agree */
  const answer = (key, agree) => button(key, true, () => command("consent", { seat, agree }));
  const text = isAsked
    ? t("asks_take_back", { name: names[seat] })
    : t("asked_take_back", { names: list(waiting.map((each) => names[each])) });
  return el(
    ".choices.consent",
    { role: "alert" },
    el("span", {}, text),
    isAsked && [answer("agree", true), answer("refuse", false)],
    seat === table.scene.seat && answer("withdraw", false),
  );
}

/**
 * Whatever comes and goes lies in this tray, apart from the bar.
 * @param {Table} table
 */
export function tray(table) {
  const { chance_seconds: seconds, take_back, moment, settings } = table;
  const style = { animationDuration: `${seconds}s`, animationDelay: `${-state.elapsed}s` };
  return el(
    ".tray",
    {},
    take_back && consent(table, take_back),
    state.hint && !settings.guided && suggestions(state.hint),
    bidButtons(table),
    Boolean(seconds) && el(".timer", { key: moment + seconds, style }),
  );
}
