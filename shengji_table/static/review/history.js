// A review is an entry in this tab's history: a reload keeps it, and Back returns to the table.
import { state } from "../core/store.js";
import { leaveReview, openReview } from "./loading.js";

const REMEMBER_MS = 250; // Safari limits how often the history may be written

let remembering = 0;
let isGoingBack = false;

function write() {
  if (isGoingBack) return;
  const { match, opened, deal, seat, at } = state.review ?? {};
  const hasEntry = Boolean(history.state?.match);
  if (match)
    history[hasEntry ? "replaceState" : "pushState"]({ match, opened, deal, seat, at }, "");
  else if (hasEntry) {
    isGoingBack = true;
    history.back();
  }
}

/** @param {State} before */
export function rememberReview(before) {
  if (before.review === state.review) return;
  clearTimeout(remembering);
  if (before.review?.shown === state.review?.shown) remembering = setTimeout(write, REMEMBER_MS);
  else write();
}

/** @returns {boolean} whether this entry is a review's */
export function restoreReview() {
  const { match, opened, deal, ...place } = history.state ?? {};
  if (match) openReview(match, opened, deal, place);
  return Boolean(match);
}

addEventListener("popstate", () => {
  const wasOurs = isGoingBack;
  isGoingBack = false;
  // Another review may have been opened since this page went back.
  if (wasOurs) write();
  else if (!restoreReview()) leaveReview();
});
