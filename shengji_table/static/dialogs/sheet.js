// A match's score sheet.
import { el, range } from "../core/dom.js";
import { ask } from "../core/link.js";
import { report, show } from "../core/notices.js";
import { SYMBOLS } from "../table/cards.js";
import { rankText, t } from "../text/text.js";
import { cells, grid, readingFrame } from "./frame.js";

/** @param {string} match */
export const showSheet = (match) =>
  ask("sheet", { match }).then((sheet) => show({ kind: "sheet", sheet }), report);

/** @param {Sheet["deals"][0]} deal @returns {string[]} who played each seat in it */
const playersOf = ({ people, own_seat }) =>
  people.map((names, seat) => {
    if (seat === own_seat) return t("you");
    const shown = names.map((name) => (name === "human" ? t("host") : name));
    return shown.join(" + ") || t(`nickname_${seat}`);
  });

/** @param {Outcome} outcome @param {number} seat @param {boolean} single */
function levelCell(outcome, seat, single) {
  const { dealer, dealer_side, dealer_won, levels_after, match_winners, fixed_teams } = outcome;
  const isDealers = dealer_side.includes(seat);
  const level = rankText(levels_after[seat]);
  return el(
    "td",
    { marks: { won: isDealers === dealer_won } },
    !single && match_winners.includes(seat) ? t("past", { level }) : level,
    seat === dealer ? "★" : isDealers && !fixed_teams && "☆",
    outcome.climbs[seat] > 0 && el("span.climb", {}, `+${outcome.climbs[seat]}`),
  );
}

/** The names are given again wherever the players change. @param {Sheet} sheet */
export function sheetDialog({ deals, single }) {
  if (!deals.length) return readingFrame(t("sheet"), el(".sheet", {}, t("sheet_empty")));
  const names = deals.map(playersOf);
  /** @param {number} index */
  const headings = (index) => names[index].map((name) => el("span", {}, name));
  const rows = deals.map(({ outcome }, index) => {
    const suit = outcome.trump ? SYMBOLS[outcome.trump] : t("no_trump");
    const levels = range(names[index].length).map((seat) => levelCell(outcome, seat, single));
    const facts = [index + 1, `${rankText(outcome.level)} ${suit}`, outcome.opponent_points];
    const hasChanged = index > 0 && String(names[index]) !== String(names[index - 1]);
    const again = ["", "", "", ...headings(index)].map((heading) => el("th", {}, heading));
    return [hasChanged && el("tr", {}, again), el("tr", {}, cells(facts), levels)];
  });
  const help = t(deals[0].outcome.fixed_teams ? "sheet_key_fixed" : "sheet_key");
  const sheet = grid(["#", t("trump"), t("points"), ...headings(0)], rows);
  return readingFrame(t("sheet"), el(".sheet", {}, sheet, el("p.soft", {}, help)));
}
