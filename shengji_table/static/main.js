// Draws the whole page from the one state, whenever that changes.
import { el, plainScreen } from "./core/dom.js";
import { listenToKeys } from "./core/keys.js";
import { reportAttention, startLink } from "./core/link.js";
import { tellNews } from "./core/notices.js";
import { canRemember } from "./core/storage.js";
import { isHost, liveTable, onChange, state, update } from "./core/store.js";
import { dialog, raiseDialog } from "./dialogs/dialog.js";
import { header } from "./dialogs/menu.js";
import { showNewGame } from "./dialogs/new-game.js";
import { lobbyScreen, welcomeScreen } from "./dialogs/people.js";
import { requests } from "./dialogs/requests.js";
import { rememberReview, restoreReview } from "./review/history.js";
import { reviewScreen } from "./review/screen.js";
import { announce } from "./table/announcer.js";
import { failurePhrase } from "./table/cards.js";
import { keepTime, noticeLateness } from "./table/chance.js";
import { playEffects } from "./table/effects.js";
import { fitTrick } from "./table/fitting.js";
import { follow } from "./table/moves.js";
import { tableScreen } from "./table/screen.js";
import { locale, t } from "./text/text.js";
import { render } from "./vendor/preact.js";

function screen() {
  const { server, link, review } = state;
  const table = liveTable();
  if (!server) {
    const isWaiting = ["connecting", "starting", "offline"].includes(link);
    return plainScreen(
      "waiting",
      isWaiting && el(".spinner"),
      el("p", { id: "link", role: "status" }, t(`link_${link}`)),
    );
  }
  if (!server.you) return welcomeScreen();
  if (review) return reviewScreen(review);
  if (table) return tableScreen(table);
  if (!isHost() || server.under_way) return lobbyScreen();
  return plainScreen(
    "empty",
    el("button.primary", { id: "primary", onClick: showNewGame }, t("new_game")),
  );
}

/** They stay for as long as they are true, or until they are dismissed. */
function warnings() {
  const { server, link, review, dismissed } = state;
  const [table, { unsaved, set_aside: path } = {}] = [liveTable(), server?.host ?? undefined];
  const lines = [
    server && link !== "open" && ["offline", t(`link_${link}`)],
    unsaved && ["unsaved", t("unsaved", { cause: t(`error_${unsaved}`) })],
    path && ["set_aside", t("set_aside", { path }), path],
    server && !canRemember && ["no_storage", t("no_storage"), "storage"],
    ...(review ? [] : (table?.warnings ?? [])).map((code) => [
      code,
      t(`warning_${code}`),
      code + table?.match,
    ]),
  ];
  /** @param {string[]} line its id, its text, and the name by which it can be dismissed */
  const banner = ([id, text, name]) => {
    const onClick = () => update({ dismissed: [...dismissed, name] });
    const button = el("button", { onClick, "aria-label": t("close") }, "✕");
    return !dismissed.includes(name) && el("p", { id }, el("span.grow", {}, text), name && button);
  };
  return el(
    ".warnings",
    { role: "alert" },
    lines.map((line) => line && banner(line)),
  );
}

function toast() {
  const { notice } = state;
  const onClick = () => update({ notice: null });
  const text = notice?.failure
    ? failurePhrase(notice.failure)
    : notice && t(notice.key, notice.values);
  return notice && el("p", { id: "notice", role: "status", onClick }, text);
}

/** @param {State} before */
function draw(before) {
  const root = document.documentElement;
  root.lang = locale();
  root.classList.toggle("four-colours", state.preferences.fourColours);
  const said = requests(toast());
  const page = [
    header(),
    warnings(),
    !state.dialog && said,
    screen(),
    state.dialog && dialog(said),
  ];
  render(page, /** @type {HTMLElement} */ (document.getElementById("page")));
  fitTrick();
  raiseDialog(before);
  playEffects(before);
}

onChange(draw);
onChange(reportAttention);
onChange(keepTime);
onChange(noticeLateness);
onChange(tellNews);
onChange(announce);
onChange(rememberReview);
addEventListener("resize", () => update({ width: innerWidth }));
listenToKeys();
draw(state);
startLink((server) => {
  const isFirst = !state.server;
  follow(server);
  // The invitation is in that dialog too.
  const awaitsGuests = server.host?.invitation && server.under_way !== "shared";
  if (isFirst && restoreReview()) return;
  if (isFirst && isHost() && (!server.under_way || awaitsGuests)) showNewGame();
});
