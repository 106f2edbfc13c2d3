// Stepping through a deal with all hands open.
import { el, plainScreen, select } from "../core/dom.js";
import { isHost } from "../core/store.js";
import { playOn } from "../dialogs/matches.js";
import { moveChips } from "../table/cards.js";
import { facts } from "../table/facts.js";
import { felt } from "../table/felt.js";
import { hand } from "../table/hand.js";
import { botName, percent, signed, t } from "../text/text.js";
import { go, leaveReview, load } from "./loading.js";
import { opinion, scoreText, verdictPhrase } from "./opinion.js";

/** @param {ReviewedDeal["movers"][0][0]} mover */
function moverName({ name, kind }) {
  if (kind === "unknown") return t("unknown_player");
  if (kind === "person") return name === "human" ? t("person") : name;
  return kind === "autoplay" ? t("on_autoplay", { name: botName(name) }) : botName(name);
}

/**
 * As at the table; in a file, by number.
 * @param {Review} review
 * @param {ReviewedDeal} shown
 * @param {number} seat
 */
function seatName({ opened }, { own_seat, movers }, seat) {
  if (opened) return t("seat_number", { seat });
  const person = movers[seat].find(({ kind }) => kind === "person");
  return seat === own_seat ? t("you") : person ? moverName(person) : t(`nickname_${seat}`);
}

/** @param {ReviewedDeal} shown @param {Analysis | null} analysis @param {number} at */
function commentary({ frames, settled }, analysis, at) {
  const { move } = frames[at];
  if (analysis?.result && move >= settled)
    return t("review_result", { score: scoreText(analysis.result) });
  const latest = analysis?.judged.findLast(({ number }) => number <= move);
  if (!latest) return null;
  return [
    t("review_value", { chance: percent(latest.chance), levels: signed(latest.levels, 1) }),
    latest.number === move && [el("br"), moveChips(latest.move), " ", verdictPhrase(latest)],
  ];
}

/** @param {Review} review @param {ReviewedDeal} shown @param {string[]} names */
function controls(review, shown, names) {
  const { at, deal, seat, opened } = review;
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
    max: shown.frames.length - 1,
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
      ".row",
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

/** @param {Review} review */
export function reviewScreen(review) {
  const { shown, analysis, at, loading } = review;
  if (!shown) return plainScreen("loading", el("p", {}, t("review_loading")), leaveButton());
  const { scene, told } = shown.frames[at];
  const names = shown.movers.map((_, seat) => seatName(review, shown, seat));
  const captions = shown.movers.map((movers) => {
    const told = movers.filter(
      ({ kind }) => review.opened || movers.length > 1 || kind !== "person",
    );
    return told.map(moverName).join(" + ");
  });
  const board = { scene, log: shown.log.slice(0, told), names, captions };
  return el(
    ".screen.reviewing",
    { key: "review", marks: { loading }, "data-seat-shown": shown.seat },
    el(
      "aside",
      {},
      analysis ? opinion(shown, analysis, at, names) : el("section", {}, t("review_loading")),
    ),
    facts(board, shown.deal),
    felt(board),
    hand(scene.hand),
    el(
      "nav.bar",
      {},
      el(
        "p",
        { id: "prompt", role: "status" },
        el("span", {}, loading ? t("review_loading") : commentary(shown, analysis, at)),
      ),
      controls(review, shown, names),
    ),
  );
}
