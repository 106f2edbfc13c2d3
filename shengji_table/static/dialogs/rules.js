// The Rules page, for the house rules in force.
import { el } from "../core/dom.js";
import { isHost, liveTable, state } from "../core/store.js";
import { fan } from "../table/cards.js";
import { rankText, t } from "../text/text.js";
import { cells, frame, grid } from "./frame.js";
import { bringToTable } from "./new-game.js";
import { resultText } from "./results.js";

/** @type {[string, boolean, number][]} */
const SCORING = [
  ["0", true, 3],
  ["5–75", true, 2],
  ["80–155", true, 1],
  ["160–235", false, 0],
  ["240–315", false, 1],
  ["320–395", false, 2],
];

/** @param {string} key @param {Values} [values] */
const say = (key, values) => el("p", {}, t(`rules_${key}`, values));

/**
 * Plays are set apart by commas, and ! marks the winner.
 * @param {string} plays
 * @param {string} caption
 */
function picture(plays, caption) {
  const fans = plays.split(", ").map((play) => {
    const marks = { wins: play.endsWith("!") };
    return el("span.play", { marks }, fan(play.replace("!", "").split(" ")));
  });
  return el("figure", {}, el(".row", {}, fans), el("figcaption", {}, t(`rules_${caption}`)));
}

/** @param {string} key @param {Child[]} content */
const section = (key, ...content) => [el("h3", {}, t(`rules_${key}_title`)), content];

/** @param {Rules} rules */
function sections(rules) {
  /** @param {string} name */
  const house = (name) => say(`${name}_${rules[name]}`);
  const scoring = SCORING.map(([points, dealerWon, levels]) =>
    el("tr", {}, cells([points, resultText(dealerWon, levels)])),
  );
  const called = [say("teams_called"), house("trump_calls"), picture("SA, SA!", "call_example")];
  return [
    section("aim", say("aim"), el(".row", {}, picture("D5", "five"), picture("CT, HK", "ten"))),
    section("tricks", say("tricks"), picture("H9, H5, HA!, HT, HA, CK", "trick_example")),
    section(
      "levels",
      say("levels"),
      picture("BJ, LJ, S7, H7 C7 D7, SA SK S8 S6 S2", "trump_order"),
    ),
    section(
      "bidding",
      say("bidding"),
      say("packet", { count: rules.packet }),
      picture("S7, D7 D7!", "bid_example"),
    ),
    section("bottom", say("bottom"), house("swaps")),
    section("sides", rules.teams === "fixed" ? house("teams") : called),
    section(
      "shapes",
      say("shapes"),
      el(
        ".row",
        {},
        picture("CQ CQ", "pair"),
        picture("D8 D8 D8", "triple"),
        picture("H4 H4 H4 H4", "bomb"),
        picture("C9 C9 CT CT", "tractor"),
      ),
      house("throws"),
      rules.throws && picture("HA HA HK", "throw_example"),
    ),
    section(
      "following",
      say("following"),
      picture("HA HA, S3 S3!", "ruff_example"),
      house("free_trump_bombs"),
    ),
    section(
      "scoring",
      house("multiplier"),
      grid([t("rules_points_heading"), t("rules_result_heading")], scoring),
      say("match", { level: rankText(String(rules.last_level)) }),
    ),
  ];
}

export function rulesDialog() {
  const table = liveTable();
  const rules = table?.rules ?? state.server?.default_rules;
  const content = [table && el("p.soft", {}, t("rules_in_force")), rules && sections(rules)];
  return frame(t("rules"), el(".rules", {}, content), [
    isHost() && ["guide", () => bringToTable("guide")],
    ["close"],
  ]);
}
