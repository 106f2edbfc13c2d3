// The player's cards: dealing them in, and choosing among them by mouse or keyboard.
import { card, fan } from "./cards.js";
import { byId, fill } from "./dom.js";

const buttons = () => [...byId("hand").querySelectorAll(".card")];
const isChosen = (button) => button.ariaPressed === "true";
let notify = () => {};
let dragTo = null;

export const chosenCards = () => buttons().filter(isChosen).map((button) => button.dataset.card);

// Marks as many of the hand's copies as `names` has.
function matching(hand, names) {
  const left = [...names];
  return hand.map((name) => left.includes(name) && Boolean(left.splice(left.indexOf(name), 1)));
}

export function choose(names) {
  const marks = matching(buttons().map((button) => button.dataset.card), names);
  buttons().forEach((button, index) => (button.ariaPressed = marks[index]));
  notify();
}

function setChosen(button, chosen) {
  button.ariaPressed = chosen;
  notify();
}

export function toggleFocused() {
  if (buttons().includes(document.activeElement)) setChosen(document.activeElement, !isChosen(document.activeElement));
}

export function moveFocus(step) {
  const usable = buttons().filter((button) => !button.disabled && !button.classList.contains("dimmed"));
  const at = usable.indexOf(document.activeElement);
  usable.at(at < 0 ? Math.min(step, 0) : (at + step) % usable.length)?.focus();
}

// `old` is the hand before any new cards, which fly in `gap` ms apart. Returns how long that takes.
export function drawHand(hand, { playable = null, old = null, gap = 0, markNew = false, onChange = () => {} } = {}) {
  const known = matching(hand.map((each) => each.card), old ?? hand.map((each) => each.card));
  let dealt = 0;
  notify = onChange;
  fill(byId("hand"), fan(hand.map(({ card: name, trump }, index) => {
    const button = card(name, "button", {
      ariaPressed: false,
      disabled: !playable,
      tabIndex: index ? -1 : 0,
      onpointerdown(event) {
        if (!playable || event.button) return;
        setChosen(button, (dragTo = !isChosen(button)));
        button.releasePointerCapture(event.pointerId);
      },
      // Dragging along the hand takes a run of cards. A raised card slides under a still pointer, hence the test.
      onpointermove: (event) => playable && event.buttons && event.movementX && dragTo !== null && setChosen(button, dragTo),
      onclick: (event) => event.detail === 0 && setChosen(button, !isChosen(button)),
    });
    button.classList.toggle("trump", trump);
    button.classList.toggle("dimmed", Boolean(playable) && !playable.includes(name));
    button.classList.toggle("fresh", markNew && !known[index]);
    if (!known[index] && gap) {
      button.classList.add("dealt");
      button.style.animationDelay = `${gap * dealt++}ms`;
    }
    return button;
  })));
  return dealt * gap;
}

addEventListener("pointerup", () => (dragTo = null));
