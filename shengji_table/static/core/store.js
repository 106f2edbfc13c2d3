// The page's one state. Everything on screen is drawn from it, and only `update` changes it.
import { recall, remember } from "./storage.js";

/** @type {Pace[]} */
export const PACES = ["slow", "normal", "fast", "instant"];
const FIRST_PACES = ["1400", "750", "300", "0"]; // as the first release stored them

/** @returns {Preferences} */
function savedPreferences() {
  const speaks = navigator.language.toLowerCase().startsWith("zh") ? "zh" : "en";
  const [language, pace] = [recall("language"), recall("pace")];
  return {
    language: language === "en" || language === "zh" ? language : speaks,
    pace: PACES.find((name, index) => pace === name || pace === FIRST_PACES[index]) ?? "normal",
    counter: recall("counter") === "true",
    sound: recall("sound") === "true",
    fourColours: recall("fourColours") === "true",
  };
}

/** @type {Readonly<State>} */
export let state = {
  link: "connecting",
  server: null,
  chance: null,
  late: false,
  preferences: savedPreferences(),
  width: innerWidth,
  hidden: document.hidden,
  chosen: [],
  calls: [],
  bid: null,
  hint: null,
  reasons: [],
  refusal: null,
  sending: false,
  summarySeen: false,
  announced: null,
  lessonRead: recall("lessonRead") ?? "",
  notice: null,
  dismissed: [],
  dialog: null,
  review: null,
};

/** @type {((before: State) => void)[]} */
const listeners = [];

/** @param {(before: State) => void} listener */
export const onChange = (listener) => listeners.push(listener);

/** @param {Partial<State>} changes */
export function update(changes) {
  const before = state;
  state = { ...state, ...changes };
  for (const listener of listeners) listener(before);
}

/** @param {Partial<Preferences>} changes */
export function prefer(changes) {
  for (const [name, value] of Object.entries(changes)) remember(name, value);
  update({ preferences: { ...state.preferences, ...changes } });
}

export const liveTable = () => state.server?.table ?? null;
export const isHost = () => Boolean(state.server?.you?.host);

/** False for a host who only looks on. @param {Table} table */
export const hasSeat = ({ seats, scene }) => seats[scene.seat].person?.id === state.server?.you?.id;
