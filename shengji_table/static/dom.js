// Elements are only ever built here, and strings only ever become text nodes.

export const byId = (id) => document.getElementById(id);

export function el(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes.filter(Boolean));
  const { style, ...others } = properties;
  Object.assign(element.style, style);
  Object.assign(element, others);
  return fill(element, ...children);
}

export function fill(element, ...children) {
  const present = children.flat(Infinity).filter((child) => child !== null && child !== undefined && child !== false);
  element.replaceChildren(...present);
  return element;
}

export function select(id, entries, chosen, onchange = null) {
  const options = entries.map(([value, label]) => el("option", { value, selected: value === chosen }, label));
  return el("select", { id, onchange }, options);
}

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
