// What the table is waiting for, or must say, whatever else the page has open.
import { el, once } from "../core/dom.js";
import { command } from "../core/notices.js";
import { hasSeat, isHost, liveTable, state } from "../core/store.js";
import { entryPhrase } from "../table/log.js";
import { setAutoplay, setPaused } from "../table/moves.js";
import { list, seatNames, t } from "../text/text.js";
import { leaveSideGame } from "./matches.js";
import { everyone, isOwn, nameOf } from "./seating.js";

/** @param {string} key @param {() => void} action @param {Values} [values] */
const button = (key, action, values) =>
  el(`button.${key}`, { key: key + values?.name, onClick: once(action) }, t(key, values));

/** @param {string} id @param {Child} text @param {Child[]} buttons */
const request = (id, text, ...buttons) =>
  el(".request", { id, key: id }, el(".grow", {}, text), buttons);

/** @param {Table} table @param {NonNullable<Table["take_back"]>} asked */
function takeBack(table, { seat, waiting, kept }) {
  const names = seatNames(table);
  const isOwn = seat === table.scene.seat;
  const isAsked = waiting.includes(table.scene.seat);
  /** @param {string} key @param {boolean} agree */
  const answer = (key, agree) => button(key, () => command("consent", { seat, agree }));
  const undone = table.log.slice(kept).map((entry) => el("li", {}, entryPhrase(entry, names)));
  return request(
    "take-back",
    [
      el("b", {}, t(isOwn ? "you_ask_take_back" : "asks_take_back", { name: names[seat] })),
      el("ol", {}, undone),
      !isAsked && t("waiting_for", { names: list(waiting.map((each) => names[each])) }),
    ],
    isAsked && [answer("agree", true), answer("refuse", false)],
    isOwn && answer("withdraw", false),
  );
}

/** Those who are away, or whose pages have not shown them the bidding. @param {Table} table */
function awaited(table) {
  const names = seatNames(table);
  const seats = table.seats.flatMap(({ away, autoplay }, seat) =>
    (away && !autoplay) || (state.late && table.awaited.includes(seat)) ? [seat] : [],
  );
  const others = seats.filter((seat) => seat !== table.scene.seat);
  const handOver = others.map((seat) =>
    button("bot_for", () => setAutoplay(seat, true), { name: names[seat] }),
  );
  const text = t("awaited", { names: list(others.map((seat) => names[seat])) });
  return [
    others.length > 0 && request("awaited", text, isHost() && handOver),
    seats.includes(table.scene.seat) && !state.chance && request("holding-up", t("holding_up")),
  ];
}

const goOn = () => button("go_on", () => setPaused(false));

/** Guests whom only the host can bring in. @param {Table | null} table */
function atTheDoor(table) {
  const guests = everyone().filter((each) => !isOwn(each) && !each.away);
  const returning = guests.filter((each) => each.returning);
  const { shared, watch, guided, returns_to } = table?.settings ?? {};
  const isOpen = !(shared || watch || guided) && returns_to === null;
  const canJoin = isOpen && (!table?.outcome || table.has_next_deal);
  const names = list(guests.map(nameOf));
  return [
    returning.map(({ id, name }) =>
      request(
        `back-${id}`,
        t("is_back", { name }),
        button("give_back", () => command("give_back", { person: id })),
      ),
    ),
    canJoin &&
      guests.length > 0 &&
      state.dialog?.kind !== "new_game" &&
      request(
        "at-door",
        t("at_door", { names }),
        button("let_in", () => command("let_in")),
      ),
  ];
}

/** @param {Table} table */
function amongPeople(table) {
  const { seat } = table.scene;
  const reclaim = button("reclaim", () => setAutoplay(seat, false));
  return [
    table.settings.paused && !table.bots_failed && request("paused", t("paused_for_all"), goOn()),
    !table.outcome && awaited(table),
    hasSeat(table) &&
      table.seats[seat].autoplay &&
      request("bot-has-seat", t("bot_has_seat"), reclaim),
  ];
}

/** @param {Child} notice it hangs below them, so that it covers none */
export function requests(notice) {
  const table = liveTable();
  const isSideGame = typeof table?.settings.returns_to === "string" && !state.review;
  return el(
    ".requests",
    { key: "requests", role: "alert" },
    table?.take_back && takeBack(table, table.take_back),
    table?.bots_failed && request("bots-failed", t("bots_failed"), goOn()),
    table?.settings.shared && amongPeople(table),
    isHost() && atTheDoor(table),
    isSideGame && request("side-game", t("side_game"), button("leave_side_game", leaveSideGame)),
    notice,
  );
}
