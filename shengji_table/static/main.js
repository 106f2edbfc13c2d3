// The controller: it shows the server's state, and asks for the bots' moves at the chosen pace.
import { request } from "./api.js";
import { announcement, drawBoard, drawCounter, errorPhrase, showPrompt } from "./board.js";
import { moveChips } from "./cards.js";
import { showDialog, showLastTrick, showNewGame, showRules, showSummary } from "./dialogs.js";
import { byId, el, fill, sleep } from "./dom.js";
import { choose, chosenCards, drawHand, moveFocus, toggleFocused } from "./hand.js";
import { chosenCalls, drawPicker, hidePicker } from "./picker.js";
import { Review, percent } from "./review.js";
import { language, seatName, switchLanguage, t } from "./text.js";

const LARGEST_RECORD = 4 * 2 ** 20;
const FULL_HAND = 35;
const ANNOUNCEMENT_MS = 3200;

let state = null;
let review = null;
let timer = null;
let changing = null; // the request in flight: a second click while there is one does nothing
let passUntilDealt = false;

const pace = () => Number(byId("pace").value);
const autoplay = () => byId("autoplay").checked && !state.settings.watch;
const paused = () => byId("autoplay").checked && state.settings.watch;
const playerMoves = () => Boolean(state.options) && !autoplay() && !passUntilDealt;
const button = (key, onclick, { primary = false, disabled = false } = {}) =>
  el(primary ? "button.primary" : "button", { id: `do-${key}`, onclick, disabled }, t(key));

async function fail(failure) {
  if (failure.error === "stale") await refresh();
  else showPrompt(errorPhrase(failure), true);
  if (failure.error === "offline") later(2000, refresh);
}

function later(milliseconds, action) {
  clearTimeout(timer);
  timer = setTimeout(action, milliseconds);
}

async function refresh() {
  await request("state").then((next) => accept({ ...next, events: [] }), fail);
}

async function change(path, body = {}) {
  if (changing) return;
  changing = request(path, { ...body, revision: state.revision }).finally(() => (changing = null));
  await changing.then((next) => accept(next, !["move", "step"].includes(path), path === "take-back"), fail);
}

// For what the player may ask while a bot is moving: wait for that move, then go ahead.
async function interrupt(path, body) {
  await changing?.catch(() => {});
  await sleep(0);
  clearTimeout(timer);
  passUntilDealt = false;
  if (["start", "adopt", "take-back"].includes(path)) byId("autoplay").checked = false;
  await change(path, body);
}

function accept(next, isJump = false, isTakeBack = false) {
  const before = state?.scene;
  const dealing = next.scene?.phase === "bid" || before?.phase === "bid";
  state = next;
  if (state.scene) state.scene.ownSeat = state.settings.watch ? null : state.settings.seat;
  if (review) return;
  const newTrick = next.scene?.trick.length === 1 && next.scene.last_trick;
  if (isJump || newTrick) fill(byId("announcements"));
  const old = isTakeBack || !before ? null : isJump ? [] : before.hand.map((each) => each.card);
  draw({ old, gap: dealing || isJump ? pace() / 12 : 0, markNew: before?.hand.length === FULL_HAND && !isJump });
  for (const event of state.events ?? []) {
    const shown = announcement(state.scene, event);
    byId("announcements").append(shown);
    setTimeout(() => shown.remove(), ANNOUNCEMENT_MS);
  }
  while (byId("announcements").children.length > 2) byId("announcements").firstChild.remove();
  if (!state.scene) newGame();
  else if (state.scene.result) later(1.5 * pace(), summary);
}

function draw(arrival = {}) {
  drawToolbar();
  if (review) return review.draw();
  const { scene, options } = state;
  clearTimeout(timer);
  hidePicker();
  fill(byId("advice"));
  if (!scene) {
    for (const id of ["seats", "facts", "hand", "prompt", "announcements"]) fill(byId(id));
    return fill(byId("actions"), button("new_game", newGame, { primary: true }));
  }
  passUntilDealt &&= scene.phase === "bid" && scene.hand.length < FULL_HAND;
  drawBoard(scene, state.deal, state.untrained_rules);
  drawCounter(byId("show-counter").checked && scene);
  const playable = playerMoves() ? options.playable : null;
  const dealTime = drawHand(scene.hand, { ...arrival, playable, onChange: drawPrompt });
  drawActions();
  drawPrompt();
  if (playerMoves() && options.forced) choose(options.forced);
  if (playerMoves() && options.callable) drawPicker(scene, options.callable, drawPrompt);
  if (scene.result || playerMoves() || paused()) return;
  // The pause depends only on what is on the screen, never on who was asked.
  const lingers = (scene.phase === "play" && !scene.trick.length) || state.events.length;
  if (options && passUntilDealt) later(dealTime, () => change("move", { move: "pass" }));
  else later(dealTime + pace() * (lingers ? 1.8 : 1), () => change("step", { autoplay: autoplay() }));
}

function drawToolbar() {
  document.documentElement.lang = language === "zh" ? "zh-Hans" : "en";
  for (const element of document.querySelectorAll("[data-text]")) element.textContent = t(element.dataset.text);
  byId("language").textContent = t("other_language");
  byId("autoplay-label").textContent = t(state?.settings?.watch ? "pause" : "autoplay");
  byId("replay").disabled = !state?.scene || Boolean(review);
  byId("show-counter").disabled = byId("autoplay").disabled = Boolean(review);
}

function drawPrompt() {
  const { scene, options } = state;
  const count = chosenCards().length;
  if (!playerMoves()) return showPrompt(t(`waiting_${scene.phase}`, { name: scene.turn === null ? "" : seatName(scene, scene.turn) }));
  let key = scene.phase === "bid" && scene.dealer === null ? "contest" : scene.phase;
  if (scene.phase === "play") key = options.forced ? "forced" : scene.trick.length ? "follow" : "lead";
  showPrompt(t(`prompt_${key}`, { count, size: scene.trick[0]?.cards.length }));
  if (!options.bids) byId(`do-${scene.phase}`).disabled = options.callable ? chosenCalls().length < 2 : !count;
}

function moveButtons() {
  const { scene, options } = state;
  const send = (move) => change("move", { move });
  if (!options.bids) {
    const submit = () => send((options.callable ? chosenCalls() : chosenCards()).join(" "));
    return [options.playable && button("clear", () => choose([])), button(scene.phase, submit, { primary: true })];
  }
  const passOn = () => {
    passUntilDealt = true;
    send("pass");
  };
  const bidButton = (bid) => {
    const cards = bid.split(" ");
    return el("button.bid", { value: bid, onclick: () => send(bid) }, `${t(scene.phase)} `, moveChips(cards[0]), cards.length > 1 && ` ×${cards.length}`);
  };
  return [options.bids.map(bidButton), scene.hand.length < FULL_HAND && button("pass_until_dealt", passOn), button("pass", () => send("pass"), { primary: true })];
}

function drawActions() {
  const { scene } = state;
  fill(byId("actions"),
    !state.settings.watch && button("take_back", () => interrupt("take-back"), { disabled: !state.can_take_back }),
    scene.last_trick && button("last_trick", () => showLastTrick(scene)),
    playerMoves() && [button("hint", hint), moveButtons()],
    scene.result && [button("summary", summary), button(...onward(), { primary: true })]);
}

async function hint() {
  const { revision, scene, options } = state;
  const answer = await request("hint", { revision }).catch(fail);
  if (!answer || revision !== state.revision || review) return;
  const apply = (move) => {
    if (options.playable) choose(move.split(" "));
    if (options.callable) drawPicker(scene, options.callable, drawPrompt, move.split(" "));
  };
  fill(byId("advice"), el("h3", {}, t("hint_title")),
    answer.best.map(({ move, probability }) => el("button", { onclick: () => apply(move) }, moveChips(move), percent(probability))));
  apply(answer.best[0].move);
}

const onward = () => (state.has_next_deal ? ["next_deal", () => change("next-deal")] : ["new_game", newGame]);
const replay = () => interrupt("replay");
const reviewOwn = () => openReview(null, Math.max(1, state.open_deals ?? 1), state.settings?.seat ?? 0);

function summary() {
  if (!review && !byId("dialog").open) showSummary(state, [["close"], ["replay", replay], ["review", reviewOwn], onward()]);
}

function replaceGame(path, body) {
  review = null;
  return interrupt(path, body);
}

const newGame = () => showNewGame(state, (body) => replaceGame("start", body));
const complain = (failure) => showDialog("", el("p", { id: "complaint" }, errorPhrase(failure)));

async function openReview(record, deal, seat) {
  const opened = new Review({
    record,
    ownSeat: record === null ? state.scene?.ownSeat : null,
    onLeave() {
      review = null;
      fill(byId("announcements"));
      draw();
    },
    onPlayOn: (text, place) => replaceGame("adopt", { record: text, seat: place }),
    onError: complain,
  });
  try {
    await opened.load(deal, seat);
    clearTimeout(timer);
    review = opened;
  } catch (failure) {
    complain(failure);
  }
  redraw();
}

// Without losing the cards that are chosen.
function redraw() {
  const chosen = chosenCards();
  draw();
  if (chosen.length && !review && playerMoves()) choose(chosen);
}

async function save() {
  const record = await request("record").catch(complain);
  if (!record) return;
  const href = URL.createObjectURL(new Blob([JSON.stringify(record, null, 1)], { type: "application/json" }));
  el("a", { href, download: `shengji-${record.kind}.json` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

async function openFile({ target }) {
  const [file] = target.files;
  if (file?.size > LARGEST_RECORD) complain({ error: "too_large" });
  else if (file) await openReview(await file.text(), 1, 0);
  target.value = "";
}

function onKey(event) {
  if (byId("dialog").open || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select, [type=range]")) return;
  const press = (selector) => () => event.repeat || document.querySelector(selector)?.click();
  const onControl = event.target.matches("button:not(.card), input");
  const keys = review ? { ArrowLeft: () => review.go(review.at - 1), ArrowRight: () => review.go(review.at + 1) } : {
    ArrowLeft: () => moveFocus(-1), ArrowRight: () => moveFocus(1), ArrowUp: toggleFocused, Escape: press("#do-clear"),
    h: press("#do-hint"), p: press("#do-pass"), u: press("#do-take_back"), l: press("#do-last_trick"),
    ...(!onControl && { Enter: press("#actions .primary") }),
  };
  const action = keys[event.key] ?? keys[event.key.toLowerCase()];
  if (action) event.preventDefault();
  action?.();
}

byId("pace").value = localStorage.pace ?? byId("pace").value;
byId("show-counter").checked = localStorage.counter === "true";
byId("pace").onchange = () => (localStorage.pace = pace());
byId("show-counter").onchange = ({ target }) => {
  localStorage.counter = target.checked;
  drawCounter(target.checked && state.scene);
};
byId("autoplay").onchange = redraw;
byId("language").onclick = () => {
  switchLanguage();
  fill(byId("announcements"));
  redraw();
};
byId("new-game").onclick = newGame;
byId("replay").onclick = () => showDialog(t("replay"), el("p", {}, t("replay_question")), [["cancel"], ["replay", replay]]);
byId("review").onclick = reviewOwn;
byId("open").onclick = () => byId("file").click();
byId("file").onchange = openFile;
byId("save").onclick = save;
byId("rules").onclick = showRules;
addEventListener("keydown", onKey);
// After a click, Enter should play, not press that button again. A double click is one click.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("#actions") && !review) event.stopPropagation();
  if (event.detail && !event.target.closest("dialog")) event.target.closest("button:not(.card), [type=checkbox]")?.blur();
}, true);
drawToolbar();
refresh();
