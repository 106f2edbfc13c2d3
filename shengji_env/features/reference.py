"""Print the manual's page of features: `python -m shengji_env.features.reference`."""

from . import families

_INTRODUCTION = """\
# Features

A **feature** is a number, worked out from an observation, that a network can learn from more easily
than from the cards. [Environment](environment.md#features) shows how to get them, and
[Rules](rules.md) defines the game's words. `python -m shengji_env.features.reference` prints this
page.

Values are `float32`, mostly between -2 and 2. A statement is 1 if it is true, and 0 if not. A column
that does not apply, such as the trick's while bidding, is 0. A family of several columns names them
`name.0`, `name.1` and so on.

| word | means |
| --- | --- |
| over 4 | divided by 4 |
| near(x) | 2 / (1 + 0.4x): 2 when x is 0, and falling towards 0 |
| signed | a chance or share p, given as 2p - 1 |
| ally, enemy | a seat that will end on this seat's team, or on the other. Until the friends are known, each seat is partly both |
| by its team | multiplied by 1 for a sure ally, by -1 for a sure enemy, and by something between if unsure |
| missing seat | one that a table of four or five lacks. Its columns and rows come last, and are 0 |
| unseen | not played, not in this hand, and not in a bottom that this seat knows |
| master | a card with no stronger one of its suit unseen |
| open call | a call whose copy has not been played |
| stands | no other hand can beat it in its own suit, so a throw would not fail on it |
| rough chance | from unseen cards spread evenly over the hands. Other chances also use the cards shown |
"""
_PARTS = (
    (
        "SITUATION_FEATURES",
        "What the seat to move knows, whatever it picks.",
        families.SITUATION_FAMILIES,
    ),
    ("ACTION_FEATURES", "A row for each action that the mask allows.", families.ACTION_FAMILIES),
    ("DEAL_FEATURES", "For a critic, from the all-seeing state: the deal.", families.DEAL_FAMILIES),
    (
        "SEAT_FEATURES",
        "For a critic: a row for each seat, from the one to move.",
        families.SEAT_FAMILIES,
    ),
    ("MATCH_FEATURES", "Where the match stands.", families.MATCH_FAMILIES),
)

_SHARING = """\
## Families that carry the same fact

Many families are worked out from the same few facts. Hiding one leaves its fact in the others, so to
hide a fact from a policy, give `--hide` its whole row. The policy may still guess it from other evidence.

| fact | families |
| --- | --- |"""
CARRIERS = {
    "who gave points to whom in earlier tricks": """
        seat_fed_dealer_side seat_fed_others seat_fed_dealer seat_fed_me""",
    "the points that each seat has taken": """
        opponent_points own_points past_threshold seat_points past_with_trick outlook
        margin_if_friend margin_if_opponent trick_crosses_line points_to_line joining_gain
        crosses_line""",
    "cards shown in bids and failed throws": """
        seat_shown_trumps seat_shows_called threats seat_trumps seat_led_length
        holds_off_enemies holds_off_allies top_trump_safe top_trump_alone was_shown others_shown
        safe_alone safe_paired move_stands move_wins move_haul empties_allies empties_enemies
        falls_to_single fallback_points fallback_strength hopeless top_trump_loss""",
    "who the dealer's friends are, known or estimated": """
        on_dealer_side side_chance known_friends opponent_points past_threshold winner_is_ally
        winner_on_dealer_side no_enemy_beats no_ally_beats side_takes_trick enemies_behind
        seat_on_dealer_side seat_is_ally seat_fed_dealer_side seat_fed_others seat_side
        seat_ruffs past_with_trick outlook threats holds_off_enemies holds_off_allies
        margin_if_friend margin_if_opponent winner_if_friend picks_join top_trump_safe
        top_trump_alone trick_crosses_line points_to_line enemy_void ally_void chance_gain
        points_gain points_fed void_behind enemy_no_pair points_expected safe_alone safe_paired
        move_wins move_haul empties_allies empties_enemies joins joining_gain joining_haul
        wastes_call crosses_line top_trump_loss""",
    "proven voids and missing pairs": """
        opponent_points past_threshold winner_is_ally no_enemy_beats no_ally_beats nobody_ruffs
        side_takes_trick enemies_behind picks_stand seat_is_ally seat_led_void seat_trump_void
        seat_voids seat_side seat_ruffs past_with_trick outlook threats seat_trumps
        seat_led_length holds_off_enemies holds_off_allies top_trump_safe top_trump_alone
        trick_crosses_line points_to_line known_ruffers enemy_void ally_void dealer_void
        chance_gain points_gain points_fed unit_stands throw_stands void_behind enemy_no_pair
        rounds_left suit_stands group_stands points_expected safe_alone safe_paired move_stands
        move_wins move_haul empties_allies empties_enemies falls_to_single fallback_points
        fallback_strength hopeless crosses_line top_trump_loss""",
}


def reference_page() -> str:
    lines = [_INTRODUCTION]
    for title, summary, sections in _PARTS:
        lines += [
            f"## `{title}`",
            "",
            summary,
            "",
            "| name | columns | meaning |",
            "| --- | --- | --- |",
        ]
        for heading, section in sections.items():
            lines.append(f"| **{heading}** | | |")
            lines += [f"| `{name}` | {size} | {meaning} |" for name, size, meaning in section]
        lines.append("")
    lines += [_SHARING, *(f"| {fact} | `{' '.join(x.split())}` |" for fact, x in CARRIERS.items())]
    return "\n".join([*lines, ""])


if __name__ == "__main__":
    print(reference_page(), end="")
