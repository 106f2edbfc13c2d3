"""Starting positions, as a user would draw them."""

from shengji_env import Game, Rules

PROGRESS = []


def rising_levels(seeds, rules, progress):
    PROGRESS.append(progress)
    return [
        Game(seed, level="2345"[int(4 * progress) % 4], dealer=1, rules=rules) for seed in seeds
    ]


def too_few(seeds):
    return [Game(0)]


def other_rules(seeds):
    return [Game(seed, rules=Rules(swaps=False)) for seed in seeds]


def numbers(seeds):
    return seeds
