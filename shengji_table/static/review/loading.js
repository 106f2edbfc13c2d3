// Fetching a review. One question is out at a time, and only the latest is ever answered.
import { ask } from "../core/link.js";
import { report } from "../core/notices.js";
import { state, update } from "../core/store.js";

let latest = 0;
/** @type {Promise<unknown>} */
let inFlight = Promise.resolve();
let remembering = 0;
const REMEMBER_MS = 250;

/** @param {Partial<Review>} changes */
const revise = (changes) => state.review && update({ review: { ...state.review, ...changes } });

/**
 * @param {string} match
 * @param {boolean} opened from a file
 * @param {number | null} deal by default, the last
 * @param {{ seat?: number | null, at?: number }} place
 */
export function openReview(match, opened, deal, { seat = null, at = 0 } = {}) {
  const review = {
    match,
    opened,
    deal,
    seat,
    shown: null,
    analysis: null,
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
  revise({ ...choice, loading: true });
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
    const move = before?.deal === shown.deal ? before.frames[at].move : 0;
    const same = before
      ? shown.frames.findIndex((frame) => frame.move >= move)
      : Math.min(at, shown.frames.length - 1);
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

/**
 * In this tab's history, which a reload keeps. Safari limits how often that may be written.
 * @param {State} before
 */
export function rememberReview(before) {
  if (before.review === state.review) return;
  const { match, opened, deal, seat, at } = state.review ?? {};
  const write = () => history.replaceState(match ? { match, opened, deal, seat, at } : null, "");
  clearTimeout(remembering);
  if (before.review?.shown === state.review?.shown) remembering = setTimeout(write, REMEMBER_MS);
  else write();
}

/** @returns {boolean} whether this tab had a review open */
export function restoreReview() {
  const { match, opened, deal, ...place } = history.state ?? {};
  if (match) openReview(match, opened, deal, place);
  return Boolean(match);
}

export const leaveReview = () => update({ review: null });

/** @param {number} frame */
export function go(frame) {
  const last = (state.review?.shown?.frames.length ?? 1) - 1;
  revise({ at: Math.max(0, Math.min(last, frame)) });
}
