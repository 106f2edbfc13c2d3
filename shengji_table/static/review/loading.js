// Fetching a review. One question is out at a time, and only the latest is ever answered.
import { all } from "../core/dom.js";
import { ask } from "../core/link.js";
import { report } from "../core/notices.js";
import { state, update } from "../core/store.js";

const FIRST_LEAD = -1; // in place of a frame: where every hand is whole

let latest = 0;
/** @type {Promise<unknown>} */
let inFlight = Promise.resolve();

/** @param {Partial<Review>} changes */
const revise = (changes) => state.review && update({ review: { ...state.review, ...changes } });

/**
 * @param {string} match
 * @param {boolean} opened from a file
 * @param {number | null} deal by default, the last
 * @param {{ seat?: number | null, at?: number }} place
 */
export function openReview(match, opened, deal, { seat = null, at = FIRST_LEAD } = {}) {
  const review = {
    match,
    opened,
    deal,
    seat,
    shown: null,
    analysis: null,
    line: null,
    loading: true,
    at,
  };
  update({ dialog: null, review });
  return load({});
}

/** @param {Partial<Pick<Review, "deal" | "seat">>} choice */
export function load(choice) {
  const question = ++latest;
  const isWanted = () => question === latest && state.review;
  revise({ ...choice, line: null, loading: true });
  const fetch = () => (isWanted() ? fetchWhile(isWanted) : undefined);
  inFlight = inFlight.then(fetch, fetch);
  return inFlight;
}

/** @param {() => unknown} isWanted */
async function fetchWhile(isWanted) {
  const { match, deal, seat, shown: before, analysis, at = 0 } = state.review ?? {};
  try {
    const shown = await ask("review", { match, deal, seat });
    if (!isWanted()) return;
    const firstLead = shown.frames.findIndex(
      (/** @type {Frame} */ { scene }) => scene.phase === "play",
    );
    const asked = before || at === FIRST_LEAD ? Math.max(0, firstLead) : at;
    const same =
      before?.deal === shown.deal
        ? frameOf(shown, before.frames[at].move)
        : Math.min(asked, shown.frames.length - 1);
    revise({ shown, deal: shown.deal, seat: shown.seat, analysis: null, loading: false, at: same });
  } catch (failure) {
    if (!isWanted()) return;
    if (before) revise({ deal: before.deal, seat: before.seat, analysis, loading: false });
    else leaveReview();
    report(/** @type {Failure} */ (failure));
  }
  while (isWanted() && !state.review?.analysis?.ending) {
    const asked = { match, deal: state.review?.deal, seat: state.review?.seat };
    const further = await ask("analyse", asked).catch((failure) => {
      if (isWanted()) report(failure);
    });
    if (!further || !isWanted()) return;
    revise({ analysis: further });
  }
}

export const leaveReview = () => update({ review: null });

/** @param {ReviewedDeal} shown @param {number} move */
export const frameOf = (shown, move) => shown.frames.findIndex((frame) => frame.move >= move);

/**
 * What the arrows step through: the better line while it is shown, or else the deal.
 * @param {Review} review
 * @param {ReviewedDeal} shown
 */
export const stepped = ({ line, at }, shown) => line ?? { ...shown, at };

/** @param {number} frame */
export function go(frame) {
  const { review } = state;
  if (!review?.shown) return;
  const at = Math.max(0, Math.min(stepped(review, review.shown).frames.length - 1, frame));
  revise(review.line ? { line: { ...review.line, at } } : { at });
}

/**
 * Go to a frame of the deal itself, with the cards and the commentary in view.
 * @param {number} frame
 */
export function jumpTo(frame) {
  leaveLine();
  go(frame);
  for (const scroller of all(".study, .study aside")) scroller.scrollTo(0, 0);
}

/** It opens just after the model's move. @param {Judgement} judgement */
export async function showLine(judgement) {
  const { match, deal, seat, shown, at } = state.review ?? {};
  const line = await ask("line", { match, deal, seat, move: judgement.number }).catch(report);
  const isWanted = state.review?.shown === shown && state.review?.at === at;
  if (line && isWanted) revise({ line: { ...line, judgement, at: 1 } });
}

export const leaveLine = () => revise({ line: null });
