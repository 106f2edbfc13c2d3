// My matches, the player's record, and records as files.
import { el, range } from "../core/dom.js";
import { ask, upload } from "../core/link.js";
import { command, notify, report, show } from "../core/notices.js";
import { liveTable, state } from "../core/store.js";
import { openReview } from "../review/loading.js";
import { line, plot } from "../review/plot.js";
import { botName, dateText, list, percent, rankText, signed, sizeText, t } from "../text/text.js";
import { frame } from "./frame.js";
import { bringToTable, lengthText, showNewGame } from "./new-game.js";
import { showSheet } from "./sheet.js";

const LARGEST_RECORD = 4 * 2 ** 20;
const DOWNLOAD_MS = 60_000;

export async function showMatches() {
  if (state.dialog?.kind !== "matches") show({ kind: "matches", listing: null, deleting: null });
  const listing = await ask("matches").catch(report);
  if (listing && state.dialog?.kind === "matches")
    show({ kind: "matches", listing, deleting: null });
}

/** @param {string} match */
export async function exportMatch(match) {
  const exported = await ask("export", { match }).catch(report);
  if (!exported) return;
  const href = URL.createObjectURL(new Blob([exported.text], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: `shengji-${match}.json` }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
  const deal = exported.left_out;
  notify(deal ? { key: "saved_without", values: { deal } } : { key: "saved" });
}

/** @param {{ currentTarget: HTMLInputElement }} event */
export async function openFile({ currentTarget: input }) {
  const file = input.files?.[0];
  if (!file) return;
  const opening = file.size > LARGEST_RECORD ? Promise.reject({ code: "too_large" }) : upload(file);
  await opening.then(
    (match) => openReview(match, true, 1),
    (failure) => show({ kind: "complaint", failure }),
  );
  input.value = "";
}

/** Continue an opened record, in the seat that is being reviewed. @param {Review} review */
export const playOn = ({ match, seat, deal }) =>
  bringToTable("play_on", { match, seat, deal }, ({ replaced, was_over }) => {
    const bots = liveTable()?.seats.flatMap(({ person, bot }) => (person ? [] : [botName(bot)]));
    const values = {
      over: was_over ? t("was_over", { deal }) : "",
      seat,
      bots: list([...new Set(bots)]),
      replaced: list(replaced),
    };
    notify({ key: replaced.length ? "playing_on_replaced" : "playing_on", values });
  });

/** The review that the side game came from, until a reload. @type {Review | null} */
let tried = null;

/** Play a side game from just before that move. @param {Review} review @param {number} move */
export function tryFrom(review, move) {
  const { match, deal, seat } = review;
  const isOfSideGame = match === liveTable()?.match && liveTable()?.settings.returns_to !== null;
  if (!isOfSideGame) tried = review;
  bringToTable("try_from", { match, deal, seat, move });
}

export function leaveSideGame() {
  const match = liveTable()?.settings.returns_to;
  // The review first, so that the match does not run on unseen.
  if (tried) openReview(tried.match, tried.opened, tried.deal, tried);
  else if (!match) showNewGame();
  if (match) command("resume", { match });
}

/** @param {string} against @param {PlayedDeal[]} deals */
function recordAgainst(against, deals) {
  const [, name, seats, decks] = /^(.*?)(?:@(\d)x(\d))?$/s.exec(against) ?? [];
  const totals = [0];
  for (const { levels } of deals) totals.push(totals[totals.length - 1] + levels);
  const [count, won] = [deals.length, deals.filter((deal) => deal.won).length];
  const reach = Math.max(3, ...totals.map(Math.abs));
  const points = totals.map((total, index) => ({ x: index / count, y: 0.5 + total / reach / 2 }));
  const tally = { won, count, share: percent(won / count), levels: signed(totals[count]) };
  return el(
    "li.record",
    {},
    el("b", {}, t("against", { names: botName(name) })),
    seats && el(".soft", {}, sizeText({ seats: Number(seats), decks: Number(decks) })),
    el("", {}, t("record_line", tally)),
    plot(t("record"), [signed(reach), "0", signed(-reach)], line(points)),
    el(
      ".row.soft.dates",
      {},
      [deals[0], deals[count - 1]].map(({ date }) => el("span", {}, dateText(date))),
    ),
  );
}

/** Who played, and with fixed teams, on whose side. @param {SavedMatch} match */
function title({ bots, guests, watch, guided, seat, fixed_teams }) {
  if (guided) return t("guide");
  const partners = guests.filter(
    (each) => fixed_teams && seat !== null && (each.seat - seat) % 2 === 0,
  );
  const others = guests.filter((each) => !partners.includes(each)).map(({ name }) => name);
  const names = list([...others, ...bots.map(botName)]);
  if (watch) return t("watched", { names });
  const key = partners.length
    ? "with_against"
    : guests.length && !fixed_teams
      ? "among"
      : "against";
  return t(key, { names, partners: list(partners.map(({ name }) => name)) });
}

/** @param {SavedMatch} match */
function levelsReached({ levels, seat, fixed_teams, winners, last_level }) {
  const byTeam = fixed_teams && seat !== null;
  const seats = byTeam ? [seat, (seat + 1) % levels.length] : range(levels.length);
  return seats.map((at) => {
    const [own, level] = [at === seat, rankText(levels[at])];
    const who = byTeam ? t(own ? "our_level" : "their_level") : own && t("you");
    const isPast = last_level && winners?.includes(at);
    return el("span", { marks: { own } }, who && `${who} `, isPast ? t("past", { level }) : level);
  });
}

/** @param {SavedMatch} match */
function description(match) {
  const { seat, deals, last_level, winners, id, attempt, tricks } = match;
  const marks = [
    id === liveTable()?.match && "at_table",
    seat !== null && winners && `match_result_${winners.includes(seat)}`,
  ];
  return [
    el(
      ".row",
      {},
      el("b", {}, title(match)),
      attempt && el("span.badge", {}, t("attempt", { attempt })),
      marks.map((key) => key && el("span.badge", {}, t(key))),
    ),
    el(
      ".soft",
      {},
      [
        dateText(match.started),
        sizeText(match),
        lengthText(last_level ?? "deal"),
        last_level && t("deal_count", { count: deals }),
        tricks !== null && t("stopped_at", { trick: tricks + 1 }),
      ]
        .filter(Boolean)
        .join(" · "),
    ),
    el(".row.levels", {}, el("span.soft", {}, t("levels")), levelsReached(match)),
  ];
}

/** @param {SavedMatch} match @param {Listing} listing @param {boolean} isDeleting */
function matchItem(match, listing, isDeleting) {
  const { id, unreadable, open_deals } = match;
  /** @param {string} key @param {() => void} onClick @param {unknown} usable */
  const button = (key, onClick, usable = true) =>
    el(`button.${key}`, { key, onClick, disabled: !usable }, t(key));
  /** @param {string | null} deleting */
  const confirm = (deleting) => () => show({ kind: "matches", listing, deleting });
  const question = [
    el("span.warning", {}, t("delete_question")),
    button("cancel", confirm(null)),
    el(
      "button.danger",
      { onClick: () => command("delete", { match: id }).then(showMatches) },
      t("delete"),
    ),
  ];
  const usual = [
    button("resume", () => bringToTable("resume", { match: id }), !unreadable),
    button("review", () => openReview(id, false, null), open_deals),
    button("sheet", () => showSheet(id), open_deals),
    button("export", () => exportMatch(id), open_deals),
    button("delete", confirm(id)),
  ];
  return el(
    "li.match",
    { key: id, "data-match": id },
    unreadable ? el("p.warning", {}, t("unreadable", { name: `${id}.json` })) : description(match),
    el(".row", {}, isDeleting ? question : usual),
  );
}

/** @param {Listing | null} listing @param {string | null} deleting */
export function matchesDialog(listing, deleting) {
  if (!listing) return frame(t("matches"), t("loading"));
  const records = Object.entries(listing.record).map(([bot, deals]) => recordAgainst(bot, deals));
  const items = listing.matches.map((match) => matchItem(match, listing, match.id === deleting));
  return frame(t("matches"), [
    items.length ? el("ul.matches", {}, items) : el("p", {}, t("no_matches")),
    records.length > 0 && [
      el("h3", {}, t("record")),
      el("ul.matches", {}, records),
      el("p.soft", {}, t("record_help")),
    ],
  ]);
}
