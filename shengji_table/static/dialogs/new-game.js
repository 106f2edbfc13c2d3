import { checkbox, el, range, select } from "../core/dom.js";
import { command, confirmFirst, show } from "../core/notices.js";
import { liveTable, state, update } from "../core/store.js";
import { botName, rankText, t } from "../text/text.js";
import { field, frame } from "./frame.js";
import { houseRules, tableChoice } from "./house-rules.js";
import { invitation, ownName } from "./people.js";
import { seating } from "./seating.js";

const ONE_DEAL = "deal";

/** Its rules keep only what can be chosen, since the table is told of them. @param {NewGame} form */
function showForm(form) {
  const names = Object.keys(state.server?.host?.rule_choices ?? {});
  const rules = Object.fromEntries(names.map((name) => [name, form.rules[name]]));
  show({ kind: "new_game", form: { ...form, rules } });
}

export function showNewGame() {
  const [{ host, presets, game } = {}, table] = [state.server ?? undefined, liveTable()];
  if (!host || !presets || !game) return;
  const last = table?.settings.guided ? null : table;
  const rules = table?.settings.guided ? presets.six : game;
  const length = last?.settings.single_deal ? ONE_DEAL : String(rules.last_level);
  const hints = !last?.settings.shared || last.settings.hints;
  const labels = Object.keys(host.opponents);
  const before = last?.seats.map(({ bot }) => labels.find((each) => host.opponents[each] === bot));
  const bots = new Set(before).size > 1 ? { ...before } : {};
  showForm({ length, opponents: host.usual_opponents, bots, watch: false, hints, rules });
}

/**
 * @template {string} Name
 * @param {Name} name
 * @param {object} [fields]
 */
function replaceMatch(name, fields) {
  const reply = command(name, fields);
  update({ dialog: null, review: null });
  return reply;
}

/**
 * Put another match on the table, and go there. Ask first, if people are playing the one on it.
 * @template {string} Name
 * @param {Name} name
 * @param {{ match?: string, [field: string]: unknown }} [fields]
 * @param {(reply: Replies[Name]) => void} [then] for a command that replies, once it has worked
 */
export function bringToTable(name, fields, then) {
  const table = liveTable();
  const isLive = table?.settings.shared && (!table.outcome || table.has_next_deal);
  const action = () => replaceMatch(name, fields).then((reply) => reply && then?.(reply));
  if (isLive && !(name === "resume" && fields?.match === table.match))
    confirmFirst("leave_match", action);
  else action();
}

/** @param {string} level */
export const lengthText = (level) =>
  level === ONE_DEAL
    ? t("one_deal")
    : t(level === "A" ? "whole_match" : "to_level", { level: rankText(level) });

/** @param {NewGame} form @param {Host} host */
export function newGameDialog(form, host) {
  const levels = host.rule_choices.last_level;
  const table = liveTable();
  /** @param {Partial<NewGame>} changes */
  const edit = (changes) => showForm({ ...form, ...changes });
  /** @param {Rules} rules */
  const setRules = (rules) => edit({ rules });
  /** @type {[string, string][]} */
  const lengths = [ONE_DEAL, ...levels.slice(1).map(String)].map((each) => [
    each,
    lengthText(each),
  ]);
  /** @param {string} label */
  const nameOf = (label) => {
    const name = botName(host.opponents[label]);
    return host.all_seeing.includes(label) ? t("all_seeing", { name }) : name;
  };
  const labels = Object.keys(host.opponents);
  /** @type {[string, string][]} */
  const bots = labels.map((label) => [
    label,
    host.named.includes(label) ? nameOf(label) : t(`about_${label}`, { name: nameOf(label) }),
  ]);
  /** @param {number} seat */
  const botAt = (seat) => form.bots[seat] ?? form.opponents;
  const seats = seating({
    entries: labels.map((label) => [label, nameOf(label)]),
    at: botAt,
    watch: form.watch,
    choose: (seat, label) => edit({ bots: { ...form.bots, [seat]: label } }),
  });
  const start = () => {
    const { length, rules, ...others } = form;
    const single_deal = length === ONE_DEAL;
    const last_level = single_deal ? levels[levels.length - 1] : length;
    const chosen = range(Number(rules.seats)).map(botAt);
    const bots = chosen.some((label) => label !== form.opponents) ? chosen : null;
    replaceMatch("start", { ...others, bots, single_deal, rules: { ...rules, last_level } });
  };
  const isOpen = host.named.length > 0 || undefined;
  const content = [
    host.set_aside && el("p.warning", {}, t("set_aside", { path: host.set_aside })),
    tableChoice(form.rules, host, setRules),
    host.invitation && [!form.watch && [invitation(host.invitation), ownName()], seats],
    field(
      "length",
      "length",
      select("length", lengths, form.length, (length) => edit({ length })),
    ),
    field(
      "opponents",
      "opponents",
      select("opponents", bots, form.opponents, (opponents) => edit({ opponents, bots: {} })),
    ),
    !host.invitation &&
      el("details", { id: "seats", open: isOpen }, el("summary", {}, t("who_sits_where")), seats),
    host.invitation &&
      field(
        "hints",
        "hints",
        checkbox("hints", form.hints, (hints) => edit({ hints })),
      ),
    field(
      "watch",
      "watch",
      checkbox("watch", form.watch, (watch) => edit({ watch })),
    ),
    houseRules(form.rules, host, setRules),
    el(
      "p.row.soft",
      {},
      t("never_played"),
      el("button", { id: "start-guide", onClick: () => bringToTable("guide") }, t("guide")),
    ),
    table && (!table.outcome || table.has_next_deal) && el("p.soft", {}, t("replaces")),
  ];
  return frame(t("new_game"), content, [["cancel"], ["start", start]]);
}
