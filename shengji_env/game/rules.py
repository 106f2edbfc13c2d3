"""House rules, as users give and read them. The engine's `house_rules.py` declares each."""

import contextlib
import dataclasses
import difflib
import functools
import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from ..arrays import JsonObject, as_scalar
from ..engine.constants import CARDS, DECK_POINTS, WHOLE_HAND
from ..engine.history import history_rows
from ..engine.house_rules import DECLARED, MEANINGS, HouseRules, rules_record, sizes_for
from ..engine.scoring import STEP_POINTS, outcome
from .notation import RANK_NAMES
from .reading import parse_rank

CHOICES: dict[str, tuple[object, ...]] = {name: (*rule["adds"],) for name, rule in DECLARED.items()}
OF_MATCHES = ("last_level", "defend_last_level")
_CLASSIC = {"seats": 4, "decks": 2, "teams": "fixed", "swaps": False, "suit_order": False}
_CLASSIC |= {"packet": 1, "multiplier": "linear", "defend_last_level": True}


@dataclasses.dataclass(frozen=True)
class Rules(HouseRules):
    """The house rules; docs/rules.md explains each."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "last_level", RANK_NAMES[parse_rank(self.last_level)])
        for name, choices in CHOICES.items():
            object.__setattr__(self, name, value := as_scalar(getattr(self, name)))
            if type(value) is not type(choices[0]) or value not in choices:
                allowed = ", ".join(json.dumps(choice) for choice in choices)
                raise ValueError(f"the rule {name} must be one of {allowed}, not {value!r:.40}")
        if self.teams == "fixed":
            if self.seats % 2:
                raise ValueError(f"fixed teams need four seats or six, not {self.seats}")
            object.__setattr__(self, "trump_calls", True)  # nothing is called, so both are one game

    @classmethod
    def classic(cls, **changes: object) -> "Rules":
        """The four-player, two-deck game with fixed partners (八十分), with any changes."""
        return cls.from_dict(_CLASSIC | changes)

    @classmethod
    def from_dict(cls, values: JsonObject) -> "Rules":
        """Read what `to_dict` wrote. `as_rules` reads what users give."""
        for name in values:
            if name not in CHOICES:
                close = difflib.get_close_matches(str(name), {*CHOICES, "classic"} - {name}, 1)
                hint = f"did you mean {close[0]}?" if close else f"choose from {', '.join(CHOICES)}"
                raise ValueError(f"unknown rule {name!r:.40}: {hint}")
        return cls(**values)

    @classmethod
    def from_options(cls, options: Iterable[str]) -> "Rules":
        """From command-line words, such as `swaps=false`, `packet=1` and `classic`."""
        return cls.from_dict(named_rules(options))

    def to_dict(self) -> JsonObject:
        return dataclasses.asdict(self)

    def differences(self, other: "Rules") -> str:
        """Empty if deals are played alike under both: some rules only end a match."""
        own, others = self.to_dict(), other.to_dict()
        names = [name for name in own if own[name] != others[name] and name not in OF_MATCHES]
        return ", ".join(f"{name}={own[name]} (now {others[name]})" for name in names)

    def neighbours(self) -> Iterator[tuple[str, "Rules"]]:
        """Yield each single change to how deals are played, as its word and the changed rules."""
        for name, choices in CHOICES.items():
            for choice in () if name in OF_MATCHES else choices:
                with contextlib.suppress(ValueError):  # five seats have no fixed teams
                    if (changed := self.from_dict(self.to_dict() | {name: choice})) != self:
                        yield f"{name}={choice}".lower(), changed

    @classmethod
    def decode(cls, code: Iterable[int]) -> "Rules":
        """From an observation's block `rules`."""
        return _decoded(tuple(map(int, code)))

    @property
    def record(self) -> np.void:
        """As the engine keeps them."""
        return rules_record(self.encode())

    @property
    def deck_size(self) -> int:
        return self.decks * CARDS

    @property
    def hand_size(self) -> int:
        return sizes_for(self.seats, self.decks)["hand_size"]

    @property
    def bottom_size(self) -> int:
        return sizes_for(self.seats, self.decks)["bottom_size"]

    @property
    def packet_size(self) -> int:
        return self.hand_size if self.packet == WHOLE_HAND else self.packet

    def receivers(self, first: int) -> list[int]:
        """The seat that gets each card of the deck but the bottom, if that seat gets the first."""
        return [
            (first + turn) % self.seats
            for dealt in range(0, self.hand_size, self.packet_size)
            for turn in range(self.seats)
            for _ in range(min(self.packet_size, self.hand_size - dealt))
        ]

    @property
    def calls(self) -> int:
        """How many the dealer makes."""
        return 0 if self.teams == "fixed" else sizes_for(self.seats, self.decks)["calls"]

    @property
    def all_points(self) -> int:
        return self.decks * DECK_POINTS

    @property
    def winning_points(self) -> int:
        """Those that the opponents need."""
        return 2 * STEP_POINTS * self.decks

    @property
    def history_rows(self) -> int:
        return history_rows(self.seats, self.decks)

    def levels_gained(self, opponent_points: int) -> int:
        """By each winner of a deal."""
        return outcome(opponent_points, self.decks)[1]


@functools.cache
def _decoded(code: tuple[int, ...]) -> Rules:
    if len(code) != len(MEANINGS) or not all(map(dict.__contains__, MEANINGS, code)):
        raise ValueError(f"no house rules have the code {code!s:.60}")
    parts = (meanings[value] for meanings, value in zip(MEANINGS, code, strict=True))
    return Rules(**{name: choice for part in parts for name, choice in part.items()})


DEFAULT_RULES = Rules()
RulesLike = Rules | str | Iterable[str] | Mapping[str, Any]


def as_rules(given: RulesLike) -> Rules:
    """Read house rules in any form that users give them. These are all the same:

    >>> as_rules("classic packet=5") == as_rules(["packet=5", "classic"]) == Rules.classic(packet=5)
    True
    >>> as_rules({"classic": True, "packet": 5}) == as_rules(Rules.classic(packet=5))
    True
    """
    return given if isinstance(given, Rules) else Rules.from_dict(named_rules(given))


def named_rules(given: RulesLike) -> JsonObject:
    """Return only the rules that are set, unchecked. One that is named wins over `classic`."""
    if isinstance(given, Rules):
        return given.to_dict()
    values = dict(given if isinstance(given, Mapping) else map(_setting_in, _words_in(given)))
    if not isinstance(is_classic := as_scalar(values.pop("classic", False)), bool):
        raise ValueError(f"classic must be true or false, not {is_classic!r:.40}")
    return _CLASSIC | values if is_classic else values


def _words_in(given: str | Iterable[str]) -> list[str]:
    try:
        text = given if isinstance(given, str) else " ".join(given)
    except TypeError:
        raise ValueError(
            'rules must be a Rules, words such as "classic" or "seats=4 swaps=false", '
            f"a list of such words, or a dict, not {given!r:.40}"
        ) from None
    return "=".join(map(str.strip, text.split("="))).replace(",", " ").split()


def _setting_in(word: str) -> tuple[str, object]:
    name, has_value, text = word.partition("=")
    name = name.lower().replace("-", "_")
    if name == "classic" and not has_value:
        return name, True
    spelled = {str(choice).lower(): choice for choice in CHOICES.get(name, (True, False))}
    return name, spelled.get(text.lower(), text)
