// The time to bid is kept by the page, so that it runs only while its person can see the cards.
import { ask, isAttentive } from "../core/link.js";
import { liveTable, state, update } from "../core/store.js";

// Pages finish a step at nearly the same time, so nobody is called late at once.
const LATE_MS = 1500;

let shownTimer = 0;
let lateTimer = 0;

/** Run while the table waits for this page, and tell it when the time is up. */
export function keepTime() {
  const table = liveTable();
  const runs = state.link === "open" && isAttentive() && table?.awaited.includes(table.scene.seat);
  const chance = table && runs ? `${table.moment} ${table.chance_seconds}` : null;
  if (chance === state.chance) return;
  clearTimeout(shownTimer);
  const tell = async () => {
    await ask("shown", { moment: table?.moment }).catch(() => {});
    // If the table stopped and started meanwhile, it is waiting again.
    if (state.chance === chance) update({ chance: null });
  };
  if (chance) shownTimer = setTimeout(tell, 1000 * (table?.chance_seconds ?? 0));
  update({ chance });
}

/** @param {Table | null | undefined} table @returns {string | false} */
const runningStep = (table) => Boolean(table?.awaited.length) && (table?.moment ?? false);

/** Note when a step has outlasted its time. @param {State} before */
export function noticeLateness(before) {
  const table = liveTable();
  if (runningStep(table) === runningStep(before.server?.table)) return;
  clearTimeout(lateTimer);
  const allowed = 1000 * (table?.chance_seconds ?? 0) + LATE_MS;
  if (runningStep(table)) lateTimer = setTimeout(() => update({ late: true }), allowed);
  if (state.late) update({ late: false });
}
