// The live table.
import { el } from "../core/dom.js";
import { hasSeat, state } from "../core/store.js";
import { bar, tray } from "./bar.js";
import { coach } from "./coach.js";
import { counter, facts } from "./facts.js";
import { felt, liveBoard, openHands } from "./felt.js";
import { hand, idsOf } from "./hand.js";
import { logList } from "./log.js";
import { picker } from "./picker.js";

/** @param {Table} table */
export function tableScreen(table) {
  const { scene, options, settings, log } = table;
  const board = liveBoard(table);
  const isBurying = scene.phase === "bury" && scene.burier === scene.seat;
  const received = isBurying && log.findLast((entry) => entry.kind === "take");
  return el(
    `.screen.live.phase-${scene.phase}`,
    { key: "live", "data-moment": table.moment },
    el(
      "aside",
      {},
      facts(board, table.deal),
      state.preferences.counter && !settings.watch && counter(scene),
      el("section.side-log", {}, logList(board)),
    ),
    options?.callable ? picker(board, options.callable) : felt(board, state.announced),
    el(
      ".below",
      {},
      settings.guided && coach(table),
      settings.watch && openHands(board),
      tray(table),
    ),
    !settings.watch &&
      hand(scene.hand, {
        choosable: hasSeat(table) && (isBurying || scene.phase === "play"),
        playable: options?.playable,
        marked: { dotted: received ? idsOf(scene.hand, received.cards) : [] },
      }),
    bar(table),
  );
}
