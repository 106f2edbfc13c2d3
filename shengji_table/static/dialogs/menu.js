// The header, and the menu that holds all of it and more where the screen is narrow.
import { checkbox, el, one } from "../core/dom.js";
import { closeDialog, command, confirmFirst, show } from "../core/notices.js";
import { hasSeat, isHost, liveTable, PACES, prefer, state } from "../core/store.js";
import { openReview } from "../review/loading.js";
import { setAutoplay } from "../table/moves.js";
import { sound } from "../table/sounds.js";
import { t } from "../text/text.js";
import { frame } from "./frame.js";
import { exportMatch, openFile, showMatches } from "./matches.js";
import { bringToTable, showNewGame } from "./new-game.js";
import { showSheet } from "./sheet.js";

const IN_HEADER = ["new_game", "matches", "people", "replay", "review", "open", "save", "rules"];

/**
 * Those that this person has.
 * @returns {[string, () => void][]}
 */
function places() {
  const [table, host, ready] = [liveTable(), isHost(), Boolean(state.server?.you)];
  // What is on the screen, which in a review may not be what is at the table.
  const shown = state.review ?? table;
  const deal = shown && { match: shown.match, deal: shown.deal, seat: state.review?.seat ?? 0 };
  const canReplay = shown?.match !== table?.match || !table?.settings.shared;
  /** @type {Record<string, (() => void) | false | null | undefined>} */
  const actions = {
    new_game: host && showNewGame,
    matches: host && showMatches,
    people:
      table?.settings.shared || (state.server?.under_way && state.server.host?.invitation)
        ? () => show({ kind: "people" })
        : null,
    replay:
      host &&
      deal &&
      canReplay &&
      (() => confirmFirst("replay", () => bringToTable("replay", deal))),
    review: table && (() => openReview(table.match, false, null)),
    open: host && (() => one("#file")?.click()),
    save: host && shown && (() => exportMatch(shown.match)),
    rules: ready && (() => show({ kind: "rules" })),
    log: table && !state.review && (() => show({ kind: "log" })),
    sheet: table && shown?.match === table.match && (() => showSheet(table.match)),
    guide: host && (() => bringToTable("guide")),
  };
  return Object.entries(actions).flatMap(([key, action]) => (action ? [[key, action]] : []));
}

/** @param {string} id @param {string} key @param {boolean} on @param {(on: boolean) => void} set */
const toggle = (id, key, on, set) => el(`label.${key}`, {}, checkbox(id, on, set), t(key));

/** @param {string} prefix @param {"counter" | "sound" | "fourColours"} key */
const preference = (prefix, key) =>
  toggle(prefix + key, key, state.preferences[key], (on) => {
    prefer({ [key]: on });
    if (key === "sound") sound("turn");
  });

/** @param {Table} table */
function switches(table) {
  const { settings, seats, scene } = table;
  /** @param {boolean} on */
  const pause = (on) => command("pause", { on });
  /** @param {boolean} on */
  const handOver = (on) => setAutoplay(scene.seat, on);
  const canPause = settings.watch || settings.shared || settings.paused;
  return [
    canPause && toggle("pause", "pause", settings.paused, pause),
    hasSeat(table) && toggle("autoplay", "autoplay", seats[scene.seat].autoplay, handOver),
  ];
}

/**
 * A button, since a list would keep the arrow keys.
 * @param {string} id
 */
function paceButton(id) {
  const { pace } = state.preferences;
  const onClick = () => prefer({ pace: PACES[(PACES.indexOf(pace) + 1) % PACES.length] });
  return isHost() && el("button.pace", { id, onClick }, t("pace_is", { pace: t(pace) }));
}

export function header() {
  const table = state.review ? null : liveTable();
  const links = places().filter(([key]) => IN_HEADER.includes(key));
  const language = state.preferences.language === "zh" ? "en" : "zh";
  return el(
    "header",
    {},
    el("h1", {}, "快乐升级"),
    el(
      ".links.grow",
      {},
      links.map(([key, onClick]) => el("button", { id: key, key, onClick }, t(key))),
    ),
    table && switches(table),
    table && preference("", "counter"),
    table && paceButton("pace"),
    el("button", { id: "language", onClick: () => prefer({ language }) }, t("other_language")),
    el(
      "button",
      { id: "menu", "aria-label": t("menu"), onClick: () => show({ kind: "menu" }) },
      "☰",
    ),
    el("input", {
      id: "file",
      type: "file",
      accept: ".json,application/json",
      hidden: true,
      onChange: openFile,
    }),
  );
}

export function menuDialog() {
  const buttons = places().map(([key, action]) => {
    const onClick = () => {
      closeDialog();
      action();
    };
    return el("button", { id: `menu-${key}`, onClick }, t(key));
  });
  return frame(t("menu"), [
    el(".menu", {}, buttons),
    el(
      ".menu",
      {},
      preference("menu-", "counter"),
      preference("menu-", "fourColours"),
      preference("menu-", "sound"),
      paceButton("menu-pace"),
    ),
    el("p.soft.keys", {}, t("keys_help")),
  ]);
}
