// The dealer's two calls.
import { RANKS, SYMBOLS, chip } from "./cards.js";
import { byId, el, fill } from "./dom.js";
import { t } from "./text.js";

let calls = [];

export const chosenCalls = () => calls.map((call) => `${call.card}#${call.copy}`);

export function hidePicker() {
  calls = [];
  byId("picker").hidden = true;
}

export function drawPicker(scene, callable, onChange, preset = null) {
  if (preset) calls = preset.map((text) => ({ card: text.split("#")[0], copy: Number(text.split("#")[1]) }));
  const change = (edit) => (event) => {
    edit();
    drawPicker(scene, callable, onChange);
    byId(event.currentTarget.id)?.focus();
  };
  // The first copy that the dealer's own cards will not use up, and that is not called already.
  const nextCopy = (name) => Math.min(4, 1 + Math.max(scene.hand.filter((each) => each.card === name).length, calls.at(-1)?.card === name ? calls.at(-1).copy : 0));
  const cardButton = (name) => el("button", {
    id: `call-${name}`,
    disabled: !callable.includes(name),
    ariaPressed: calls.some((call) => call.card === name),
    onclick: change(() => (calls = [...calls.slice(-1), { card: name, copy: nextCopy(name) }])),
  }, chip(name));
  const copyButton = (call, index, copy) => el("button", {
    id: `copy-${index}-${copy}`,
    ariaPressed: call?.copy === copy,
    disabled: !call,
    onclick: change(() => (call.copy = copy)),
  }, t(`copy_${copy}`));
  fill(byId("picker"),
    el("b", {}, t("call_title")),
    el(".soft", {}, t("call_help")),
    el(".grid", {}, Object.keys(SYMBOLS).map((suit, row) => [
      RANKS.map((rank) => cardButton(suit + rank)),
      row < 2 ? cardButton(["BJ", "LJ"][row]) : el("span"),
    ])),
    [0, 1].map((index) => el(".row", {},
      `${index + 1}.`,
      el("span", { style: { width: "3rem" } }, calls[index] ? chip(calls[index].card) : "–"),
      [1, 2, 3, 4].map((copy) => copyButton(calls[index], index, copy))))).hidden = false;
  onChange();
}
