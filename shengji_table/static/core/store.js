// The page's one state. Everything on screen is drawn from it, and only `update` changes it.

/** @type {Pace[]} */
export const PACES = ["slow", "normal", "fast", "instant"];
const FIRST_PACES = ["1400", "750", "300", "0"]; // as the first release stored them

/** @returns {Preferences} */
function savedPreferences() {
  const speaks = navigator.language.toLowerCase().startsWith("zh") ? "zh" : "en";
  const { language, pace, counter, sound, fourColours } = localStorage;
  return {
    language: ["en", "zh"].includes(language) ? language : speaks,
    pace: PACES.find((name, index) => pace === name || pace === FIRST_PACES[index]) ?? "normal",
    counter: counter === "true",
    sound: sound === "true",
    fourColours: fourColours === "true",
  };
}

/** @type {Readonly<State>} */
export let state = {
  link: "connecting",
  server: null,
  elapsed: 0,
  preferences: savedPreferences(),
  width: innerWidth,
  hidden: document.hidden,
  chosen: [],
  calls: [],
  hint: null,
  refusal: null,
  sending: false,
  summarySeen: false,
  notice: null,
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
  Object.assign(localStorage, changes);
  update({ preferences: { ...state.preferences, ...changes } });
}

export const liveTable = () => state.server?.table ?? null;
export const isHost = () => Boolean(state.server?.you?.host);
