// The one seating, drawn as a table. The lobby, People and New game all show it.
import { el, range, select } from "../core/dom.js";
import { command, confirmFirst, show } from "../core/notices.js";
import { isHost, state } from "../core/store.js";
import { setAutoplay } from "../table/moves.js";
import { list, t } from "../text/text.js";

// Where each seat is drawn, in playing order. It is the same on every page.
/** @type {Record<number, string[]>} */
const SPOTS = {
  4: ["south", "east", "north", "west"],
  5: ["south", "east", "north-east", "north-west", "west"],
  6: ["south", "east", "north-east", "north", "north-west", "west"],
};

/**
 * In New game, the host also chooses each bot.
 * @typedef {{ entries: [string, string][], at: (seat: number) => string, watch: boolean,
 *   choose: (seat: number, label: string) => void }} BotChoice
 */

export const everyone = () => state.server?.people ?? [];
/** @param {Person} person */
export const isOwn = ({ id }) => id === state.server?.you?.id;
/** @param {Person} person */
export const nameOf = (person) => (isOwn(person) ? t("you") : person.name || t("host"));

/**
 * Ask first, and then come back to the dialog that was open.
 * @param {string} key
 * @param {Values} values
 * @param {() => void} action
 */
function confirmHere(key, values, action) {
  const { dialog } = state;
  confirmFirst(
    key,
    () => {
      action();
      if (dialog) show(dialog);
    },
    values,
  );
}

/** Whom a seat plays with, or else against, when the teams are fixed. @param {number} seat @param {Person[]} seated */
function allegiance(seat, seated) {
  const others = seated.filter(({ place }) => place !== seat);
  const partners = others.filter(({ place }) => (place ?? 0) % 2 === seat % 2);
  const named = partners.length ? partners : others;
  const key = partners.length ? "partner" : "opponent";
  if (named.some(isOwn)) return t(`your_${key}`);
  return named.length > 0 && t(`${key}_of`, { names: list(named.map(nameOf)) });
}

/** @param {number} seat @param {Person | undefined} sitter @param {BotChoice} [bots] */
function hostsChoice(seat, sitter, bots) {
  const people = bots?.watch ? [] : everyone().filter(({ returning }) => !returning);
  const isOnlyPlayer = sitter && isOwn(sitter) && people.length === 1;
  const offered = bots?.entries ?? [["", t("empty_seat")]];
  /** @type {[string, string][]} */
  const entries = people.map((each) => [each.id, nameOf(each)]);
  for (const [label, text] of isOnlyPlayer ? [] : offered) entries.push([`bot:${label}`, text]);
  /** @param {string} value */
  const choose = (value) => {
    const person = people.find(({ id }) => id === value);
    const sit = () => command("sit", { person: person?.id ?? null, seat });
    if (!person) bots?.choose(seat, value.slice("bot:".length));
    const isPlaying = !bots && state.server?.under_way === "shared" && sitter?.holds != null;
    if (sitter && isPlaying && (person?.place ?? null) === null)
      confirmHere("give_seat", { name: nameOf(sitter) }, sit);
    else if (person || sitter) sit();
  };
  const chosen = sitter?.id ?? `bot:${bots?.at(seat) ?? ""}`;
  return select(`seat-${seat}`, entries, chosen, choose, t("seat_number", { seat }));
}

/** @param {number} seat @param {Person | undefined} sitter */
function guestsChoice(seat, sitter) {
  const own = everyone().find(isOwn);
  if (sitter || own?.returning) return el("b", {}, sitter ? nameOf(sitter) : t("empty_seat"));
  const onClick = () => command("sit", { person: own?.id, seat });
  return el("button.sit_here", { onClick }, t("sit_here"));
}

/** @param {Person} person @param {boolean} isPlanning @param {number} free seats */
function standing({ place, holds, away, autoplay, returning }, isPlanning, free) {
  const isLive = !isPlanning && state.server?.under_way === "shared";
  if (returning) return ["is_returning"];
  const unseated = away || isLive ? "standing" : free > 0 ? "seated_at_start" : "no_room";
  return [
    away && "away",
    place === null ? unseated : isLive && place !== holds && "moves_next_deal",
    isLive && autoplay && "autoplay",
  ].filter((key) => typeof key === "string");
}

/** Everyone of whom there is something to say, or for the host to do. @param {number} free @param {boolean} isPlanning */
function roll(free, isPlanning) {
  const waiting = everyone().filter(({ place, away }) => place === null && !away);
  const lines = everyone().map((person) => {
    const { id, name, holds, autoplay } = person;
    const notes = standing(person, isPlanning, free - waiting.indexOf(person));
    const remove = () => confirmHere("remove", { name }, () => command("remove", { person: id }));
    /** @param {string} key @param {() => void} onClick */
    const small = (key, onClick) => el(`button.${key}`, { key, onClick }, t(key));
    const manages = isHost() && !isOwn(person);
    const handOver = () => holds !== null && setAutoplay(holds, !autoplay);
    return (
      (manages || (notes.length > 0 && (state.dialog || !isOwn(person)))) &&
      el(
        "li.row",
        { key: id },
        el(
          "span.grow",
          {},
          el("b", {}, nameOf(person)),
          el("span.soft", {}, ` ${notes.map((key) => t(key)).join(" · ")}`),
        ),
        manages &&
          el(".row", {}, [
            !isPlanning &&
              holds !== null &&
              small(autoplay ? "hand_back" : "hand_to_bot", handOver),
            small("remove", remove),
          ]),
      )
    );
  });
  return el("ul.people", {}, lines);
}

/** @param {BotChoice} [bots] */
export function seating(bots) {
  if (!state.server?.game) return null;
  const { seats, teams } = state.server.game;
  const seated = bots?.watch ? [] : everyone().filter(({ place }) => place !== null);
  const chairs = range(seats).map((seat) => {
    const sitter = seated.find(({ place }) => place === seat);
    // A guest who takes a free seat leaves their own.
    const staying = sitter || isHost() ? seated : seated.filter((each) => !isOwn(each));
    const marks = { [`team-${seat % 2}`]: teams === "fixed", own: sitter && isOwn(sitter) };
    return el(
      `.chair.${SPOTS[seats][seat]}`,
      { key: seat, "data-place": seat, marks },
      isHost() ? hostsChoice(seat, sitter, bots) : guestsChoice(seat, sitter),
      teams === "fixed" && el("span.allegiance", {}, allegiance(seat, staying)),
    );
  });
  return [
    el(`.seating.chairs-${seats}`, { id: "seating" }, chairs),
    el("p.soft.teams", {}, t(`teams_${teams}`)),
    !bots?.watch && roll(seats - seated.length, Boolean(bots)),
  ];
}
