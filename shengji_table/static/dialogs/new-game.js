import { checkbox, el, select } from "../core/dom.js";
import { command, show } from "../core/notices.js";
import { liveTable, state, update } from "../core/store.js";
import { botName, hasPhrase, rankText, t } from "../text/text.js";
import { field, frame } from "./frame.js";
import { invitation, nextSeats } from "./people.js";

const ONE_DEAL = "deal";

export function showNewGame() {
  const [host, table] = [state.server?.host, liveTable()];
  if (!host) return;
  const last = table?.settings.guided ? null : table;
  const rules = last?.rules ?? state.server?.default_rules ?? {};
  const length = last?.settings.single_deal ? ONE_DEAL : String(rules.last_level);
  const hints = !last?.settings.shared || last.settings.hints;
  const form = { length, opponents: host.usual_opponents, watch: false, hints, rules };
  show({ kind: "new_game", form });
}

/**
 * Put another match on the table, and go there.
 * @param {string} name
 * @param {object} [fields]
 */
export function bringToTable(name, fields) {
  const sent = command(name, fields);
  update({ dialog: null, review: null });
  return sent;
}

/** @param {string} level */
export const lengthText = (level) =>
  level === ONE_DEAL
    ? t("one_deal")
    : t(level === "A" ? "whole_match" : "to_level", { level: rankText(level) });

/** @param {NewGame} form @param {Host} host */
export function newGameDialog(form, host) {
  const { last_level: levels, ...choices } = host.rule_choices;
  const table = liveTable();
  /** @param {Partial<NewGame>} changes */
  const edit = (changes) => show({ kind: "new_game", form: { ...form, ...changes } });
  /** @param {Rules[string]} value @returns {[Rules[string], string]} */
  const choice = (value) => [
    value,
    hasPhrase(`choice_${value}`) ? t(`choice_${value}`) : `${value}`,
  ];
  const ruleFields = Object.entries(choices).map(([name, values]) => {
    const [id, now] = [`rule-${name}`, form.rules[name]];
    /** @param {Rules[string]} value */
    const set = (value) => edit({ rules: { ...form.rules, [name]: value } });
    const input =
      typeof now === "boolean" ? checkbox(id, now, set) : select(id, values.map(choice), now, set);
    return field(id, `rule_${name}`, input);
  });
  /** @type {[string, string][]} */
  const lengths = [ONE_DEAL, ...levels.slice(1).map(String)].map((each) => [
    each,
    lengthText(each),
  ]);
  /** @type {[string, string][]} */
  const bots = host.opponents.map((label) => [
    label,
    t(`about_${label}`, { name: botName(label) }),
  ]);
  const start = () => {
    const { length, rules, ...others } = form;
    const single_deal = length === ONE_DEAL;
    const last_level = single_deal ? levels[levels.length - 1] : length;
    bringToTable("start", { ...others, single_deal, rules: { ...rules, last_level } });
  };
  const content = [
    host.set_aside && el("p.warning", {}, t("set_aside", { path: host.set_aside })),
    host.invitation && !form.watch && [invitation(host.invitation), nextSeats()],
    field(
      "length",
      "length",
      select("length", lengths, form.length, (length) => edit({ length })),
    ),
    field(
      "opponents",
      "opponents",
      select("opponents", bots, form.opponents, (opponents) => edit({ opponents })),
    ),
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
    el("details", {}, el("summary", {}, t("house_rules")), ruleFields),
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
