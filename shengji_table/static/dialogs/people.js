// The lobby and People: the invitation, names, and the seating.
import { el, plainScreen, select } from "../core/dom.js";
import { ask, keep } from "../core/link.js";
import { command, report } from "../core/notices.js";
import { state } from "../core/store.js";
import { t } from "../text/text.js";
import { field, frame } from "./frame.js";
import { gameName } from "./house-rules.js";
import { everyone, isOwn, seating } from "./seating.js";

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

export const ownName = () => nameForm("rename", everyone().find(isOwn)?.name ?? "");

export function peopleDialog() {
  const invited = state.server?.host?.invitation;
  const isAlone = state.server?.under_way === "alone" && everyone().length > 1;
  return frame(t("people"), [
    isAlone && el("p.callout", {}, t("playing_alone")),
    seating(),
    ownName(),
    invited && invitation(invited),
  ]);
}

export const welcomeScreen = () =>
  plainScreen("welcome", el("p", {}, t("welcome")), nameForm("join", ""));

/** What someone who has no hand is waiting for. @param {Described} game */
function lobbyHelp(game) {
  const own = everyone().find(isOwn);
  const isLive = state.server?.under_way === "shared";
  if (own?.returning) return "lobby_returning";
  if (own?.place !== null) return isLive ? "lobby_next_deal" : "lobby_seated";
  if (everyone().filter(({ place }) => place !== null).length === game.seats) return "lobby_full";
  return isLive ? "lobby_join" : "lobby_help";
}

export function lobbyScreen() {
  const game = state.server?.game;
  return plainScreen(
    "lobby",
    game && [
      el("h2", {}, gameName(game)),
      el("p", { id: "lobby-help", role: "status" }, t(lobbyHelp(game))),
    ],
    seating(),
    ownName(),
  );
}
