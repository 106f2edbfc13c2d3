// Everything on the screen that is cut off, covered, too small to read, or untranslated.
() => {
  const faults = [];
  const report = (fault, element) => faults.push(`${fault}: ${element.outerHTML.slice(0, 110)}`);
  const root = document.querySelector("dialog") ?? document.body;
  const screen = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
  const holds = (outer, inner) =>
    inner.left > outer.left - 1 &&
    inner.top > outer.top - 1 &&
    inner.right < outer.right + 1 &&
    inner.bottom < outer.bottom + 1;
  // These are meant to scroll, and a notice to lie over the page for a while.
  const scrolls = "dialog .content, .side-log, .study aside, .study .open-hands, .screen.plain, select";
  const notice = document.querySelector("#notice");

  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  while (texts.nextNode()) {
    const { parentElement: element, data } = texts.currentNode;
    if (!data.trim() || !element.checkVisibility()) continue;
    const size = parseFloat(getComputedStyle(element).fontSize);
    // Long plays on a short screen may be a little smaller: a tap on the seat enlarges them.
    if (size < (element.closest("[data-cramped] .card") ? 9 : 11.95)) report("small", element);
    if (/\b[a-z]+_[a-z0-9_]+\b|undefined|NaN|\[object|[{}]/.test(data) && !element.closest("code"))
      report("raw text", element);
    if (element.closest(scrolls) || element.matches(".who .person")) continue;
    range.selectNode(texts.currentNode);
    const frame = element.closest("button:not(.slot), .spot, section")?.getBoundingClientRect();
    for (const { left, right, top, bottom } of range.getClientRects()) {
      if (right - left < 4) continue;
      const middle = (top + bottom) / 2;
      const ink = { left: left + 1, right: right - 1, top: middle - size / 3, bottom: middle + size / 3 };
      const corners = [[ink.left, ink.top], [ink.right, ink.bottom]];
      const isCovered = corners.some(([x, y]) => {
        const over = document.elementFromPoint(x, y);
        const own = element.closest(".corner, p, button:not(.slot), table, .fact, .total, dd") ?? element;
        return !(own.contains(over) || over?.contains(element) || notice?.contains(over));
      });
      if (!holds(screen, ink) || !holds(frame ?? screen, ink)) report("cut off", element);
      else if (isCovered) report("covered", element);
    }
  }
  for (const element of root.querySelectorAll("button, input, .ring .card")) {
    if (!element.checkVisibility() || element.closest(scrolls)) continue;
    const frame = element.closest(".seat")?.getBoundingClientRect() ?? screen;
    if (!holds(frame, element.getBoundingClientRect())) report("out of place", element);
  }
  const fitted = "html, .screen, dialog .scroller, dialog .content, .who, .sheet th";
  for (const element of document.querySelectorAll(fitted)) {
    if (element.scrollWidth > element.clientWidth + 1) report("too wide", element);
  }
  for (const element of document.querySelectorAll("html, .live, .live aside, #picker")) {
    const extra = element.scrollHeight - element.clientHeight;
    if (extra > 1) report(`too tall by ${extra}`, element);
  }
  return faults;
}
