import en from "./text-en.js";
import zh from "./text-zh.js";

export let language = localStorage.language ?? (navigator.language.toLowerCase().startsWith("zh") ? "zh" : "en");

export function switchLanguage() {
  language = localStorage.language = language === "zh" ? "en" : "zh";
}

const table = () => (language === "zh" ? zh : en);

// The pieces of a phrase. A value may be text or an element.
export function phrase(key, values = {}) {
  return (table()[key] ?? key).split(/\{(\w+)\}/).map((piece, index) => (index % 2 ? values[piece] : piece));
}

export const t = (key, values) => phrase(key, values).join("");
export const rulesPage = () => table().rules_page;
export const rankText = (rank) => (rank === "T" ? "10" : rank);
export const signed = (number) => (number < -0.005 ? "−" : "+") + Math.abs(number).toFixed(2);

// `names` come from a record; without them, seats are named by where they sit from the player.
export function seatName(scene, seat) {
  if (scene.names) return `${seat} · ${scene.names[seat]}`;
  if (scene.ownSeat === null) return t("seat_number", { seat });
  return t(`place_${(seat - scene.ownSeat + 6) % 6}`);
}
