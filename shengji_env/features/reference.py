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
| ally, enemy | a seat that will end on this seat's side, or on the other. Until the friends are known, each seat is partly both |
| by its side | multiplied by 1 for a sure ally, by -1 for a sure enemy, and by something between if unsure |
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
    return "\n".join(lines)


if __name__ == "__main__":
    print(reference_page(), end="")
