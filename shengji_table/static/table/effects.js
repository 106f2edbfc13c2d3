// Motion and sound for what has just happened. The page is right without either.
import { all, one } from "../core/dom.js";
import { liveTable, state } from "../core/store.js";
import { BIDS, PLAYS } from "./log.js";
import { isSameDeal } from "./moves.js";
import { sound } from "./sounds.js";

/** @type {Record<Pace, number>} */
const FLIGHT_MS = { slow: 380, normal: 280, fast: 170, instant: 120 };
const PACKET = 5;
const lessMotion = matchMedia("(prefers-reduced-motion: reduce)");

/**
 * The shift that lays one element over another.
 * @param {Element} element
 * @param {Element} target
 */
function shiftTo(element, target) {
  const [from, to] = [element, target].map((each) => each.getBoundingClientRect());
  const across = to.left + to.width / 2 - from.left - from.width / 2;
  return `translate(${across}px, ${to.top + to.height / 2 - from.top - from.height / 2}px)`;
}

/**
 * @param {Element | undefined} element
 * @param {Element | undefined} origin
 * @param {number} delay
 */
function arrive(element, origin, delay = 0) {
  if (!element || !origin) return;
  const start = { transform: `${shiftTo(element, origin)} scale(0.6)`, opacity: 0, offset: 0 };
  const duration = FLIGHT_MS[state.preferences.pace];
  element.animate([start], { duration, delay, easing: "ease-out", fill: "backwards" });
}

/**
 * Copies fly, since the trick itself stays on the table until the next lead.
 * @param {number} winner
 */
function gather(winner) {
  const plate = one(`[data-seat="${winner}"] .plate`);
  const flight = FLIGHT_MS[state.preferences.pace];
  for (const fan of plate ? all(".felt .fan") : []) {
    const copy = /** @type {HTMLElement} */ (fan.cloneNode(true));
    const { left, top } = (fan.parentElement ?? fan).getBoundingClientRect();
    copy.style.cssText += `${one(".ring")?.style.cssText}; left: ${left}px; top: ${top}px`;
    one("#flights")?.append(copy);
    const end = { transform: `${shiftTo(copy, plate ?? copy)} scale(0.3)`, opacity: 0.2 };
    const timing = { duration: 1.5 * flight, delay: 2 * flight, easing: "ease-in" };
    copy.animate([{ opacity: 1 }, end], timing).onfinish = () => copy.remove();
  }
}

/** @param {Table} table @param {Entry[]} news @param {HeldCard[]} held */
function animate({ scene }, news, held) {
  if (news.some(({ kind }) => kind === "win") && scene.last_trick) gather(scene.last_trick.winner);
  for (const { seat } of news.filter(({ kind }) => [...PLAYS, ...BIDS].includes(kind))) {
    const origin = seat === scene.seat ? "#hand" : `[data-seat="${seat}"] .plate`;
    arrive(one(`[data-seat="${seat}"] .fan`), one(origin));
  }
  const isNew = scene.hand.map(({ id }) => !held.some((each) => each.id === id));
  const dealt = all("#hand .card").filter((_, index) => isNew[index]);
  const gap = FLIGHT_MS[state.preferences.pace] / Math.max(PACKET, dealt.length);
  for (const [index, card] of dealt.entries()) arrive(card, one(".felt"), gap * index);
}

/**
 * After the page has been drawn.
 * @param {State} before
 */
export function playEffects(before) {
  const [earlier, table] = [before.server?.table, liveTable()];
  if (!earlier || !table || earlier.moment === table.moment || state.review) return;
  if (!isSameDeal(earlier, table) || table.log.length < earlier.log.length) return;
  const news = table.log.slice(earlier.log.length);
  if (!lessMotion.matches) animate(table, news, earlier.scene.hand);
  if (table.outcome) sound("end");
  else if (table.options && !earlier.options) sound("turn");
  else if (news.length) sound(news.some(({ kind }) => kind === "win") ? "trick" : "card");
}
