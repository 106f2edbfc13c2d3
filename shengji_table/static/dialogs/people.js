// The lobby: the invitation, names, the seats for the next match, and who has those in this one.
import { el, plainScreen, range, select } from "../core/dom.js";
import { ask, keep } from "../core/link.js";
import { command, confirmFirst, report } from "../core/notices.js";
import { isHost, liveTable, state } from "../core/store.js";
import { setAutoplay } from "../table/moves.js";
import { botName, seatNames, t } from "../text/text.js";
import { field, frame } from "./frame.js";

const QUIET_ZONE = 4;
const LONGEST_NAME = 16;

/** @param {string[]} rows of 0 and 1 */
function qrCode(rows) {
  const size = rows.length + 2 * QUIET_ZONE;
  const squares = rows.flatMap((row, y) =>
    [...row].map((dark, x) => (dark === "1" ? `M${x + QUIET_ZONE} ${y + QUIET_ZONE}h1v1h-1z` : "")),
  );
  const picture = { viewBox: `0 0 ${size} ${size}`, role: "img", "aria-label": t("invite") };
  return el("svg.qr", picture, el("path", { d: squares.join("") }));
}

/** @param {NonNullable<Host["invitation"]>} invited */
export function invitation({ link, code, addresses }) {
  /** @type {[string, string][]} */
  const entries = addresses.map((address) => [address, address]);
  /** @param {string} address */
  const shareAt = (address) => command("share_at", { address });
  return [
    el(
      ".invitation",
      {},
      qrCode(code),
      el("", {}, el("p", {}, t("invite_help")), el("code", { id: "invitation" }, link)),
    ),
    addresses.length > 1 &&
      field("address", "address", select("address", entries, new URL(link).hostname, shareAt)),
  ];
}

/** @param {string} action @param {string} current */
function nameForm(action, current) {
  /** @param {SubmitEvent & { currentTarget: HTMLFormElement }} event */
  const onSubmit = async (event) => {
    event.preventDefault();
    const name = new FormData(event.currentTarget).get("name");
    const joined = await ask("name", { name }).catch(report);
    if (joined) keep("key", joined.key);
  };
  /**
   * A name that is typed counts, even if Start is pressed next.
   * @param {{ currentTarget: HTMLInputElement }} event
   */
  const onChange = ({ currentTarget }) =>
    action === "rename" && currentTarget.form?.requestSubmit();
  const input = { id: "name", name: "name", maxLength: LONGEST_NAME, defaultValue: current };
  return el(
    "form.row",
    { onSubmit },
    el("label", { for: "name" }, t("your_name")),
    el("input.grow", { ...input, required: true, autocomplete: "nickname", onChange }),
    el("button", { id: "give-name", marks: { primary: action === "join" } }, t(action)),
  );
}

/** @param {string} key @param {() => void} onClick @param {Values} [values] */
const small = (key, onClick, values) => el(`button.${key}`, { onClick }, t(key, values));

/** @param {Child} place @param {Child} who @param {Child[]} buttons */
const line = (place, who, ...buttons) =>
  el("li.row", {}, el("span.soft", {}, place), el("span.grow", {}, who), buttons);

/** @param {string} name @param {boolean} away */
const named = (name, away) => [el("b", {}, name), away && el("span.warning", {}, ` ${t("away")}`)];

/** @param {Person} person @param {Child} place */
function personLine({ id, name, away, place: seat }, place) {
  const [isOwn, isGuest] = [id === state.server?.you?.id, id !== "host"];
  const remove = () => command("remove", { person: id });
  const canStand = isGuest && seat !== null && (isOwn || isHost());
  return line(
    place,
    named(name || t("host"), away),
    canStand && small("stand_up", () => command("sit", { person: id, place: null })),
    isGuest && isHost() && small("remove", () => confirmFirst("remove", remove, { name })),
  );
}

export function nextSeats() {
  const people = state.server?.lobby ?? [];
  const own = people.find(({ id }) => id === state.server?.you?.id);
  const count = Math.max(
    state.server?.next_seats ?? 0,
    ...people.map(({ place }) => (place ?? 0) + 1),
  );
  const seats = range(count).map((seat) => {
    const [place, person] = [
      t("seat_number", { seat }),
      people.find((each) => each.place === seat),
    ];
    const sit = () => command("sit", { person: own?.id, place: seat });
    return person
      ? personLine(person, place)
      : line(place, t("empty_seat"), small("sit_here", sit));
  });
  const standing = people.filter(({ place }) => place === null);
  return [
    nameForm("rename", own?.name ?? ""),
    el("h3", {}, t("next_seats")),
    el(
      "ul.people",
      { id: "next-seats" },
      seats,
      standing.map((each) => personLine(each, t("standing"))),
    ),
  ];
}

/** @param {Table} table */
function presentSeats(table) {
  const [names, lobby] = [seatNames(table), state.server?.lobby ?? []];
  const seated = table.seats.map(({ person }) => person?.id);
  const lines = table.seats.map(({ person, bot, away, autoplay }, seat) => {
    /** @param {string} id */
    const give = (id) => {
      const send = () => command("give_seat", { person: id, seat });
      const name = lobby.find((each) => each.id === id)?.name || t("host");
      // A seat that is free or empty can go to a newcomer with no harm done.
      if ((!person || away) && !seated.includes(id)) send();
      else confirmFirst("give_seat", send, { name, seat });
    };
    /** @type {[string, string][]} */
    const others = lobby
      .filter(({ id }) => id !== person?.id)
      .map(({ id, name, away }) => [id, `${name || t("host")}${away ? ` (${t("away")})` : ""}`]);
    const hand = small(autoplay ? "hand_back" : "hand_to_bot", () => setAutoplay(seat, !autoplay));
    const giving = select(`give-${seat}`, [["", t("give_to")], ...others], "", give, t("give_to"));
    return line(
      t("seat_number", { seat }),
      person ? named(names[seat], away) : `${names[seat]} · ${botName(bot)}`,
      isHost() && [person && hand, others.length > 0 && giving],
    );
  });
  return [el("h3", {}, t("this_match")), el("ul.people", { id: "present-seats" }, lines)];
}

export function peopleDialog() {
  const [table, invited] = [liveTable(), state.server?.host?.invitation];
  return frame(t("people"), [
    table && presentSeats(table),
    invited && invitation(invited),
    state.server?.lobby && nextSeats(),
  ]);
}

export const welcomeScreen = () =>
  plainScreen("welcome", el("p", {}, t("welcome")), nameForm("join", ""));

export const lobbyScreen = () => plainScreen("lobby", el("p", {}, t("lobby_help")), nextSeats());
