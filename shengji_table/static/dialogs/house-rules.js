// New game's choice of a table and of house rules. The server lists the rules, and their choices.
import { checkbox, el, select } from "../core/dom.js";
import { state } from "../core/store.js";
import { hasPhrase, list, t } from "../text/text.js";
import { field } from "./frame.js";

const SIZES = ["seats", "decks"];

/** @param {Rules[string]} value */
const choiceText = (value) => (hasPhrase(`choice_${value}`) ? t(`choice_${value}`) : `${value}`);

/** The game that these rules are a variant of. @param {Rules} rules */
function gameOf({ seats, decks, teams }) {
  if (seats === 4 && decks === 2 && teams === "fixed") return "classic";
  return seats === 6 && decks === 4 ? "six" : "other";
}

/** @param {string} game @returns {Rules} */
function usualRules(game) {
  const { six = {}, classic = {} } = state.server?.presets ?? {};
  return game === "other" ? { ...six, seats: 5, decks: 3 } : game === "six" ? six : classic;
}

/** @param {string} name @param {Rules} rules @param {Host} host @param {(rules: Rules) => void} set */
function ruleField(name, rules, host, set) {
  const [id, now] = [`rule-${name}`, rules[name]];
  /** @param {Rules[string]} value */
  const choose = (value) => {
    const chosen = { ...rules, [name]: value };
    set(chosen.seats === 5 ? { ...chosen, teams: "called" } : chosen);
  };
  /** @type {[Rules[string], string][]} */
  const entries = host.rule_choices[name]
    .filter((value) => !(value === "fixed" && rules.seats === 5))
    .map((value) => [value, choiceText(value)]);
  const input =
    typeof now === "boolean" ? checkbox(id, now, choose) : select(id, entries, now, choose);
  return field(id, `rule_${name}`, input);
}

/** @param {Rules} rules @param {Host} host @param {(rules: Rules) => void} set */
export function tableChoice(rules, host, set) {
  /** @type {[string, string][]} */
  const games = ["six", "classic", "other"].map((game) => [game, t(`game_${game}`)]);
  return [
    field(
      "game",
      "game",
      select("game", games, gameOf(rules), (game) => set(usualRules(game))),
    ),
    el(
      ".sizes",
      {},
      SIZES.map((name) => ruleField(name, rules, host, set)),
    ),
  ];
}

/** @param {Rules} rules @param {Host} host @param {(rules: Rules) => void} set */
export function houseRules(rules, host, set) {
  const names = Object.keys(host.rule_choices).filter(
    (name) => name !== "last_level" && !SIZES.includes(name),
  );
  /** @type {Rules} */
  const usual = { ...usualRules(gameOf(rules)), seats: rules.seats, decks: rules.decks };
  const changes = names
    .filter((name) => rules[name] !== usual[name])
    .map((name) => t("rule_is", { rule: t(`rule_${name}`), choice: choiceText(rules[name]) }));
  const fields = names.map((name) => ruleField(name, rules, host, set));
  return [
    el("details", {}, el("summary", {}, t("house_rules")), fields),
    changes.length > 0 &&
      el(
        "p.row.callout",
        { id: "changed-rules" },
        el("span.grow", {}, t("changed_rules", { rules: list(changes) })),
        el("button", { id: "usual-rules", onClick: () => set(usual) }, t("usual_rules")),
      ),
  ];
}
