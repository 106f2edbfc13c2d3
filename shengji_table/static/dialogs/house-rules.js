// New game's choice of a table and of house rules. The server lists the rules, and their choices.
import { checkbox, el, select } from "../core/dom.js";
import { state } from "../core/store.js";
import { hasPhrase, list, sizeText, t } from "../text/text.js";
import { field } from "./frame.js";

const SIZES = ["seats", "decks"];

/** @param {Rules[string]} value */
const choiceText = (value) => (hasPhrase(`choice_${value}`) ? t(`choice_${value}`) : `${value}`);

// The rules that are no choice in some games, and what they must be there.
/** @type {Record<string, [(rules: Rules) => boolean, Rules[string]]>} */
const MOOT = {
  teams: [({ seats }) => seats === 5, "called"],
  trump_calls: [({ teams }) => teams === "fixed", true],
  free_trump_bombs: [({ decks }) => decks !== 4, false],
};

/** @param {string} game @returns {Rules} */
function usualRules(game) {
  const { six = {}, classic = {} } = state.server?.presets ?? {};
  return game === "other" ? { ...six, seats: 5, decks: 3 } : game === "six" ? six : classic;
}

/** The names of the house rules that are not that game's. @param {Rules} rules @param {string} game */
const changesFrom = (rules, game) =>
  Object.entries(usualRules(game)).flatMap(([name, value]) =>
    hasPhrase(`rule_${name}`) && !SIZES.includes(name) && rules[name] !== value ? [name] : [],
  );

/** The game that these rules are nearest to. @param {Rules} rules */
function gameOf(rules) {
  const { seats, decks, teams } = rules;
  if (seats === 6 && decks === 4) return "six";
  const isNear = changesFrom(rules, "classic").length < changesFrom(rules, "other").length;
  return seats === 4 && decks === 2 && teams === "fixed" && isNear ? "classic" : "other";
}

/** @param {Rules} rules */
export function gameName(rules) {
  const game = gameOf(rules);
  const size = { seats: Number(rules.seats), decks: Number(rules.decks) };
  if (game === "other") return sizeText(size);
  return t(`game_${game}${changesFrom(rules, game).length ? "_changed" : ""}`);
}

/** @param {string} name @param {Rules} rules @param {Host} host @param {(rules: Rules) => void} set */
function ruleField(name, rules, host, set) {
  const [id, now] = [`rule-${name}`, rules[name]];
  /** @param {Rules[string]} value */
  const choose = (value) => {
    const chosen = { ...rules, [name]: value };
    for (const [rule, [isMoot, only]] of Object.entries(MOOT)) {
      if (isMoot(chosen)) chosen[rule] = only;
    }
    set(chosen);
  };
  /** @type {[Rules[string], string][]} */
  const entries = host.rule_choices[name].map((value) => [value, choiceText(value)]);
  const input =
    typeof now === "boolean" ? checkbox(id, now, choose) : select(id, entries, now, choose);
  return field(id, `rule_${name}`, input);
}

/** @param {Rules} rules @param {Host} host @param {(rules: Rules) => void} set */
export function tableChoice(rules, host, set) {
  /** @type {[string, string][]} */
  const games = ["six", "classic", "other"].map((game) => [
    game,
    game === gameOf(rules) && game !== "other" ? gameName(rules) : t(`game_${game}`),
  ]);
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
    (name) => name !== "last_level" && !SIZES.includes(name) && !MOOT[name]?.[0](rules),
  );
  /** @type {Rules} */
  const usual = { ...usualRules(gameOf(rules)), seats: rules.seats, decks: rules.decks };
  const changes = changesFrom(rules, gameOf(rules)).map((name) =>
    t("rule_is", { rule: t(`rule_${name}`), choice: choiceText(rules[name]) }),
  );
  const fields = names.map((name) => ruleField(name, rules, host, set));
  return [
    el("details", { id: "house-rules" }, el("summary", {}, t("house_rules")), fields),
    changes.length > 0 &&
      el(
        "p.row.callout",
        { id: "changed-rules" },
        el("span.grow", {}, t("changed_rules", { rules: list(changes) })),
        el("button", { id: "usual-rules", onClick: () => set(usual) }, t("usual_rules")),
      ),
  ];
}
