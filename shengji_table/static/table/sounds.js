// Quiet tones, made in the browser.
import { state } from "../core/store.js";

const NOTES = { card: [220], trick: [330, 440], turn: [587, 784], end: [392, 494, 587, 784] };
const NOTE_SECONDS = 0.09;
const VOLUME = 0.05;

/** @type {AudioContext | undefined} */
let audio;

/** @param {keyof typeof NOTES} name */
export function sound(name) {
  if (!state.preferences.sound) return;
  audio ??= new AudioContext();
  // A browser keeps a page silent until it is touched, and would then play all that was queued.
  if (audio.state !== "running") return void audio.resume();
  for (const [index, frequency] of NOTES[name].entries()) {
    const start = audio.currentTime + index * NOTE_SECONDS;
    const tone = new OscillatorNode(audio, { type: "triangle", frequency });
    const fade = new GainNode(audio, { gain: VOLUME });
    fade.gain.setTargetAtTime(0, start, NOTE_SECONDS / 2);
    tone.connect(fade).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 4 * NOTE_SECONDS);
  }
}
