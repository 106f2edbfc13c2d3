import { SEATS, role } from "./board.js";
import { cardRow } from "./cards.js";
import { byId, el, fill, select } from "./dom.js";
import { rankText, rulesPage, seatName, t } from "./text.js";

// `buttons` are [key, action] pairs, and the last is the default.
export function showDialog(title, content, buttons = [["close"]]) {
  const dialog = byId("dialog");
  const row = buttons.filter(Boolean).map(([key, action], index, all) => el(index === all.length - 1 ? "button.primary" : "button", {
    id: `dialog-${key}`,
    onclick() {
      dialog.close();
      action?.();
    },
  }, t(key)));
  fill(dialog, title && el("h2", {}, title), content, el(".row.buttons", {}, row));
  if (!dialog.open) dialog.showModal();
  row.at(-1).focus({ preventScroll: true });
}

export function showRules() {
  showDialog(t("rules"), rulesPage().map(([heading, text]) => el("p", {}, el("b", {}, heading), "\u2003", text)));
}

export function showLastTrick(scene) {
  const trick = scene.last_trick;
  const rows = trick.plays.map(({ seat, cards }) => el(seat === trick.winner ? "tr.won" : "tr", {},
    el("td", {}, seatName(scene, seat)), el("td", {}, cardRow(cards)), el("td", {}, seat === trick.winner && t("won_trick", trick))));
  showDialog(t("last_trick"), el("table", {}, rows));
}

export function showNewGame(state, start) {
  const { last_level: levels, ...choices } = state.rule_choices;
  const checkbox = (id, checked) => el("input", { id, type: "checkbox", checked });
  const field = (key, input) => [el("label", { htmlFor: input.id }, t(key)), input];
  const ruleInput = ([name, values]) => {
    const now = state.rules[name];
    const options = values.map((value, index) => [index, t(String(value))]);
    return field(`rule_${name}`, typeof now === "boolean" ? checkbox(`rule-${name}`, now) : select(`rule-${name}`, options, values.indexOf(now)));
  };
  const lengths = [["deal", t("one_deal")], ...levels.slice(1).map((level) => [level, t(level === "A" ? "whole_match" : "to_level", { level: rankText(level) })])];
  const begin = () => {
    const length = byId("length").value;
    const rules = Object.fromEntries(Object.entries(choices).map(([name, values]) => {
      const input = byId(`rule-${name}`);
      return [name, input.type === "checkbox" ? input.checked : values[input.value]];
    }));
    start({
      settings: { opponents: byId("opponents").value, single_deal: length === "deal", watch: byId("watch").checked },
      rules: { ...rules, last_level: length === "deal" ? "A" : length },
    });
  };
  showDialog(t("new_game"), [
    state.set_aside && el("p.warning", {}, t("set_aside", { path: state.set_aside })),
    el(".fields", {},
      field("length", select("length", lengths, state.settings?.single_deal ? "deal" : state.rules.last_level)),
      field("opponents", select("opponents", state.opponents.map((name) => [name, t(`bot_${name}`)]), state.settings?.opponents)),
      field("watch", checkbox("watch", false))),
    el("details", {}, el("summary", {}, t("house_rules")), el(".fields", {}, Object.entries(choices).map(ruleInput))),
    state.scene && (!state.scene.result || state.has_next_deal) && el("p.soft", {}, t("replaces")),
  ], [["cancel"], ["start", begin]]);
}

export function showSummary(state, buttons) {
  const { scene } = state;
  const { result } = scene;
  const levels = Math.max(...result.level_gains);
  const outcome = result.dealer_won ? ["held", "rout", "shutout"][levels - 1] : levels ? "taken_up" : "taken";
  const taker = scene.last_trick.winner;
  const bottom = { name: seatName(scene, taker), points: result.bottom_points, multiplier: result.multiplier, total: result.bottom_points * result.multiplier };
  const row = (seat) => {
    const after = rankText(state.levels_after[seat]);
    const change = result.level_gains[seat] ? ` → ${result.match_winners.includes(seat) ? t("past", { level: after }) : after}` : "";
    const cells = [seatName(scene, seat), t(role(scene, seat)), result.points[seat], rankText(scene.levels[seat]) + change];
    return el(result.rewards[seat] > 0 ? "tr.won" : "tr", {}, cells.map((cell) => el("td", {}, cell)));
  };
  const winners = state.match_winners.map((seat) => seatName(scene, seat)).join(t("list_separator"));
  showDialog(t(`result_${outcome}`, { levels }), [
    el("p", { id: "summary-points" }, t("result_points", { points: result.opponent_points })),
    cardRow(scene.bottom),
    el("p", {}, t(role(scene, taker) === "opponent" ? "result_dug" : "result_kept", bottom)),
    el("table", {}, el("tr", {}, ["seat", "side", "points", "level"].map((key) => el("th", {}, t(key)))), SEATS.map(row)),
    winners && el("p", {}, el("h2", {}, t("match_won", { names: winners }))),
    state.has_next_deal && el("p", {}, t("next_dealer", { name: seatName(scene, result.next_dealer) })),
  ], buttons);
}
