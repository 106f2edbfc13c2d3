// Stepping through a deal with all hands open.
import { el, plainScreen, select } from "../core/dom.js";
import { isHost } from "../core/store.js";
import { playOn } from "../dialogs/matches.js";
import { facts } from "../table/facts.js";
import { felt, openHands } from "../table/felt.js";
import { hand, idsOf } from "../table/hand.js";
import { t } from "../text/text.js";
import { commentary, judgementAt, rivalOf } from "./commentary.js";
import { go, leaveReview, load, stepped } from "./loading.js";
import { opinion } from "./opinion.js";
import { moverName } from "./words.js";

/**
 * As at the table; in a file, by number.
 * @param {Review} review
 * @param {ReviewedDeal} shown
 * @param {number} seat
 */
function seatName({ opened }, { own_seat, movers }, seat) {
  if (opened) return t("seat_number", { seat });
  const person = movers[seat].find(({ kind }) => kind === "person");
  if (!person) return t(`nickname_${seat}`);
  return seat === own_seat ? t("you") : moverName(person);
}

/** @param {Review} review @param {ReviewedDeal} shown @param {string[]} names */
function controls(review, shown, names) {
  const { deal, seat, opened } = review;
  const { at, frames } = stepped(review, shown);
  /** @param {string} key @param {string} label @param {number} step */
  const stepper = (key, label, step) =>
    el(
      "button",
      { id: `review-${key}`, "aria-label": t(key), onClick: () => go(at + step) },
      label,
    );
  /** @type {[number | null, string][]} */
  const deals = Array.from({ length: shown.deals }, (_, index) => [
    index + 1,
    t("deal_number", { deal: index + 1 }),
  ]);
  /** @type {[number | null, string][]} */
  const seats = names.map((name, each) => [each, name]);
  const slider = {
    id: "review-slider",
    type: "range",
    "aria-label": t("review"),
    max: frames.length - 1,
    value: at,
    /** @param {{ currentTarget: HTMLInputElement }} event */
    onInput: ({ currentTarget }) => go(Number(currentTarget.value)),
  };
  return el(
    ".controls",
    {},
    el(
      ".row.stepping",
      {},
      stepper("previous", "‹", -1),
      el("input.grow", slider),
      stepper("next", "›", 1),
    ),
    el(
      ".row.choosing",
      {},
      shown.deals > 1 && select("review-deal", deals, deal, (deal) => load({ deal }), t("deal")),
      isHost() && select("review-seat", seats, seat, (seat) => load({ seat }), t("seat")),
      opened && el("button", { id: "play-on", onClick: () => playOn(review) }, t("play_on")),
      leaveButton(),
    ),
  );
}

const leaveButton = () =>
  el("button.primary", { id: "leave-review", onClick: leaveReview }, t("leave_review"));

/** @param {Review} review @returns {Board | null} */
export function reviewedBoard(review) {
  const { shown } = review;
  if (!shown) return null;
  const { frames, log, at } = stepped(review, shown);
  const { scene, told } = frames[at];
  const names = shown.movers.map((_, seat) => seatName(review, shown, seat));
  const captions = shown.movers.map((movers) => {
    const isNamed = !review.opened && movers.length === 1 && movers[0].kind === "person";
    return isNamed ? "" : movers.map(moverName).join(" + ");
  });
  return { scene, log: log.slice(0, told), names, captions, onlooker: false };
}

/** The move that was made, and the model's. @param {Review} review @param {HeldCard[]} held */
function bothMoves(review, held) {
  const judgement = judgementAt(review);
  /** @param {string | null | undefined} move */
  const ids = (move) => idsOf(held, move?.split(" ") ?? []);
  return { played: ids(judgement?.move), advised: ids(judgement && rivalOf(judgement)) };
}

/** @param {Review} review */
export function reviewScreen(review) {
  const [{ shown, analysis, loading }, board] = [review, reviewedBoard(review)];
  if (!shown || !board)
    return plainScreen("loading", el("p", {}, t("review_loading")), leaveButton());
  const held = board.scene.hand;
  return el(
    ".screen.reviewing",
    { key: "review", marks: { loading }, "data-seat-shown": shown.seat },
    el(
      ".study",
      {},
      facts(board, shown.deal),
      felt(board),
      hand(held, { marked: bothMoves(review, held) }),
      el(
        "aside",
        {},
        commentary(review, shown, board),
        analysis && opinion(shown, analysis, review.at, board),
      ),
      openHands(board, 1),
    ),
    el("nav.bar", {}, controls(review, shown, board.names)),
  );
}
