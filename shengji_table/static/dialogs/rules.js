// The Rules page, for the house rules in force.
import { el } from "../core/dom.js";
import { isHost, liveTable, state } from "../core/store.js";
import { fan } from "../table/cards.js";
import { rankText, t } from "../text/text.js";
import { cells, frame, grid } from "./frame.js";
import { bringToTable } from "./new-game.js";
import { resultText } from "./summary.js";

/** @param {number} step @returns {[string, boolean, number][]} */
function scoringRows(step) {
  /** @param {number} steps */
  const span = (steps) => `${Math.max(5, steps * step)}–${(steps + 1) * step - 5}`;
  return [
    ["0", true, 3],
    [span(0), true, 2],
    [span(1), true, 1],
    [span(2), false, 0],
    [span(3), false, 1],
    [span(4), false, 2],
  ];
}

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

/** @param {Described} rules */
function sections(rules) {
  const { seats, decks, calls } = rules;
  /** @param {string} name @param {Values} [values] */
  const house = (name, values) => say(`${name}_${rules[name]}`, values);
  const scoring = scoringRows(rules.winning_points / 2).map(([points, dealerWon, levels]) =>
    el("tr", {}, cells([points, resultText(dealerWon, levels)])),
  );
  const called = [
    say("calls", { count: calls }),
    say("teams_called"),
    house("trump_calls"),
    picture("SA, SA!", "call_example"),
  ];
  const trick = [...["H9", "H5", "HA!", "HT", "HA"].slice(0, seats - 1), "CK"];
  if (seats === 4) trick[0] = "HT";
  return [
    section(
      "aim",
      say("aim", rules),
      el(".row", {}, picture("D5", "five"), picture("CT, HK", "ten")),
    ),
    section("tricks", say("tricks"), picture(trick.join(", "), "trick_example")),
    section(
      "levels",
      say("levels"),
      picture("BJ, LJ, S7, H7 C7 D7, SA SK S8 S6 S2", "trump_order"),
    ),
    section(
      "bidding",
      say("bidding"),
      say("jokers", { count: Math.min(3, decks) }),
      house("suit_order"),
      house("overturn_own"),
      say("packet", { count: rules.packet_size }),
      picture("S7, D7 D7!", "bid_example"),
    ),
    section("bottom", say("bottom", rules), house("swaps")),
    section("sides", rules.teams === "fixed" ? house("teams") : called),
    section(
      "shapes",
      say(`shapes_${decks}`),
      el(
        ".row",
        {},
        picture("CQ CQ", "pair"),
        decks > 2 && picture("D8 D8 D8", "triple"),
        decks > 3 && picture("H4 H4 H4 H4", "bomb"),
        picture("C9 C9 CT CT", "tractor"),
      ),
      house("throws"),
      rules.throws && picture("HA HA HK", "throw_example"),
    ),
    section(
      "following",
      say("following"),
      picture("HA HA, S3 S3!", "ruff_example"),
      decks > 2 && say("wider_groups"),
      decks > 3 && house("free_trump_bombs"),
    ),
    section(
      "scoring",
      house("multiplier"),
      grid([t("rules_points_heading"), t("rules_result_heading")], scoring),
      say("next_dealer"),
      house("defend_last_level", { level: rankText(String(rules.last_level)) }),
    ),
  ];
}

export function rulesDialog() {
  const scene = state.review?.shown?.frames[0].scene ?? liveTable()?.scene;
  const rules = scene?.rules ?? state.server?.game;
  const content = [scene && el("p.soft", {}, t("rules_in_force")), rules && sections(rules)];
  return frame(
    t("rules"),
    el(".rules", {}, content),
    [isHost() && ["guide", () => bringToTable("guide")], ["close"]],
    "content",
  );
}
