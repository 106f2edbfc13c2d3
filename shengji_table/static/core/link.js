// The connection to the table. It comes back by itself, and a command waits until it has.
import { recall, remember } from "./storage.js";
import { state, update } from "./store.js";

const RETRY_MS = 700;
const HEARTBEAT_MS = 5000;
const SILENCE_MS = 15000;
/** @type {Record<number, State["link"]>} */
const FINAL_CLOSES = { 4401: "unknown", 4403: "removed", 4410: "uninvited", 4429: "crowded" };
// These name the moment that they answer, or change nothing, so sending one twice does no harm.
const REPEATABLE = [
  "move",
  "offer",
  "hint",
  "next_deal",
  "matches",
  "sheet",
  "review",
  "analyse",
  "line",
  "export",
];

/** @type {WebSocket | null} */
let socket = null;
/** @type {Record<string, string>} */
const secrets = {};
let lastHeard = 0;
let lastNumber = 0;
let attention = "";
/** @type {(server: ServerState) => void} */
let accept = () => {};
/** @type {Map<number, { text: string, repeatable: boolean, sent: boolean, settle: Function }>} */
const waiting = new Map();

/**
 * A link's secret is after its #, which a browser never sends. A key leaves the address bar at once.
 * An invitation stays, since a chat app passes the address on to the real browser.
 */
function takeSecrets() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const name of ["key", "ticket", "invitation"]) {
    secrets[name] = given.get(name) ?? recall(name) ?? "";
  }
  const kept = given.has("invitation")
    ? `#invitation=${encodeURIComponent(secrets.invitation)}`
    : "";
  history.replaceState(history.state, "", location.pathname + kept);
}

function connect() {
  const opened = new WebSocket(`ws://${location.host}/api/socket`);
  socket = opened;
  lastHeard = Date.now();
  opened.onopen = () => opened.send(JSON.stringify(secrets));
  opened.onmessage = ({ data }) => socket === opened && hear(JSON.parse(data));
  opened.onclose = ({ code }) => socket === opened && drop(FINAL_CLOSES[code]);
}

/**
 * @param {Message} message
 */
function hear(message) {
  lastHeard = Date.now();
  if (message.welcome?.key) keep("key", message.welcome.key);
  else if (message.welcome) keep("invitation", secrets.invitation);
  if (message.starting) update({ link: "starting" });
  if (message.state) accept(message.state);
  if (message.reply) {
    waiting.get(message.reply)?.settle(message);
    waiting.delete(message.reply);
  }
  sendWaiting();
}

/**
 * Only once it has worked, so that a bad link cannot replace a good key.
 * @param {string} name
 * @param {string} secret
 */
export function keep(name, secret) {
  secrets[name] = secret;
  remember(name, secret);
}

/** @param {State["link"]} [final] why it is no use trying again */
function drop(final) {
  socket?.close();
  socket = null;
  attention = "";
  for (const [number, command] of waiting) {
    if (final || (command.sent && !command.repeatable)) {
      command.settle({ error: { code: "offline" } });
      waiting.delete(number);
    }
    command.sent = false;
  }
  update(final ? { link: final, server: null, dialog: null, review: null } : { link: "offline" });
  if (!final) setTimeout(connect, RETRY_MS);
}

function sendWaiting() {
  if (state.link !== "open" || socket?.readyState !== WebSocket.OPEN) return;
  for (const command of waiting.values()) {
    if (!command.sent) socket.send(command.text);
    command.sent = true;
  }
}

/**
 * It fails with a `Failure`. Any new state has arrived before it settles.
 * @template {string} Name
 * @param {Name} name
 * @param {object} fields
 * @returns {Promise<Replies[Name]>}
 */
export function ask(name, fields = {}) {
  return new Promise((resolve, reject) => {
    waiting.set(++lastNumber, {
      text: JSON.stringify({ id: lastNumber, do: name, ...fields }),
      repeatable: REPEATABLE.includes(name),
      sent: false,
      /** @param {{ result: Replies[Name], error?: Failure }} reply */
      settle: ({ result, error }) => (error ? reject(error) : resolve(result)),
    });
    sendWaiting();
  });
}

export const isAttentive = () => !state.hidden && !state.dialog && !state.review;

/** The bots wait while nobody is looking at the table, and the clock while any player cannot. */
export function reportAttention() {
  const plan = state.dialog?.kind === "new_game" ? state.dialog.form.rules : null;
  const report = {
    attentive: isAttentive(),
    visible: !state.hidden,
    pace: state.preferences.pace,
    plan,
  };
  if (state.link !== "open" || attention === JSON.stringify(report)) return;
  attention = JSON.stringify(report);
  ask("attend", report).catch(() => {});
}

/** A sleeping phone's connection can die without ever closing. */
function heartbeat() {
  if (!socket || state.hidden) return;
  if (Date.now() - lastHeard > SILENCE_MS) drop();
  else if (state.link === "open") ask("attend", JSON.parse(attention)).catch(() => {});
}

/** @param {File} file @returns {Promise<string>} the id of the opened record */
export async function upload(file) {
  const headers = { Authorization: `Bearer ${secrets.key}` };
  const { result, error } = await fetch("api/open", { method: "POST", headers, body: file })
    .then((response) => response.json())
    .catch(() => ({ error: { code: "offline" } }));
  if (error) throw error;
  return result.match;
}

/** @param {typeof accept} onState */
export function startLink(onState) {
  accept = onState;
  takeSecrets();
  connect();
  setInterval(heartbeat, HEARTBEAT_MS);
  document.addEventListener("visibilitychange", () => {
    update({ hidden: document.hidden });
    // A hidden page is silent anyway, so it gets until the next beat to prove its connection.
    lastHeard = Math.max(lastHeard, Date.now() - SILENCE_MS + HEARTBEAT_MS / 2);
  });
  addEventListener("hashchange", () => location.reload());
}
