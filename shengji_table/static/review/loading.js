// Fetching a review. An answer is dropped unless it is to the latest question.
import { ask } from "../core/link.js";
import { notify, report } from "../core/notices.js";
import { liveTable, state, update } from "../core/store.js";
import { botName, list } from "../text/text.js";

let latest = 0;

/** @param {Partial<Review>} changes */
const revise = (changes) => state.review && update({ review: { ...state.review, ...changes } });

/**
 * @param {string} match
 * @param {boolean} opened from a file
 * @param {number | null} deal by default, the last
 */
export function openReview(match, opened, deal) {
  const review = {
    match,
    opened,
    deal,
    seat: null,
    shown: null,
    analysis: null,
    loading: true,
    at: 0,
  };
  update({ dialog: null, review });
  return load({});
}

/** @param {Partial<Pick<Review, "deal" | "seat">>} choice */
export async function load(choice) {
  const question = ++latest;
  const isWanted = () => question === latest && state.review;
  revise({ ...choice, loading: true });
  const { match, deal, seat, shown: before, analysis, at = 0 } = state.review ?? {};
  try {
    const shown = await ask("review", { match, deal, seat });
    if (!isWanted()) return;
    const move = before?.deal === shown.deal ? before.frames[at].move : 0;
    const same = shown.frames.findIndex((frame) => frame.move >= move);
    revise({ shown, deal: shown.deal, seat: shown.seat, analysis: null, loading: false, at: same });
  } catch (failure) {
    if (!isWanted()) return;
    if (before) revise({ deal: before.deal, seat: before.seat, analysis, loading: false });
    else leaveReview();
    report(/** @type {Failure} */ (failure));
  }
  while (isWanted() && !state.review?.analysis?.ending) {
    const asked = { match, deal: state.review?.deal, seat: state.review?.seat };
    const further = await ask("analyse", asked).catch((failure) => isWanted() && report(failure));
    if (!further || !isWanted()) return;
    revise({ analysis: further });
  }
}

export const leaveReview = () => update({ review: null });

/** @param {number} frame */
export function go(frame) {
  const last = (state.review?.shown?.frames.length ?? 1) - 1;
  revise({ at: Math.max(0, Math.min(last, frame)) });
}

/** @param {Review} review */
export async function playOn({ match, seat }) {
  const answer = await ask("play_on", { match, seat }).catch(report);
  if (!answer) return;
  leaveReview();
  const labels = new Set(
    liveTable()
      ?.seats.filter(({ person }) => !person)
      .map(({ bot }) => bot),
  );
  notify({
    key: answer.replaced.length ? "playing_on_replaced" : "playing_on",
    values: { seat, bots: list([...labels].map(botName)), replaced: list(answer.replaced) },
  });
}
