"""House rules."""

import dataclasses
import difflib
import json
from collections.abc import Iterable

from ..arrays import JsonObject
from ..engine.constants import ANY_CALLS, NO_CALLS, PACKET_SIZES, SIDE_CALLS
from .notation import RANK_NAMES
from .reading import parse_rank

_SWITCH = (True, False)
CHOICES: dict[str, tuple[object, ...]] = {
    "packet": PACKET_SIZES,
    "swaps": _SWITCH,
    "throws": _SWITCH,
    "trump_calls": _SWITCH,
    "free_trump_bombs": _SWITCH,
    "multiplier": ("doubling", "linear"),
    "last_level": tuple(RANK_NAMES),
    "teams": ("called", "fixed"),
}


@dataclasses.dataclass(frozen=True)
class Rules:
    """The house rules; docs/rules.md explains each."""

    packet: int = 5
    swaps: bool = True
    throws: bool = True
    trump_calls: bool = True
    free_trump_bombs: bool = False
    multiplier: str = "doubling"
    last_level: str = "A"
    teams: str = "called"

    def __post_init__(self) -> None:
        object.__setattr__(self, "last_level", RANK_NAMES[parse_rank(self.last_level)])
        for name, choices in CHOICES.items():
            value = getattr(self, name)
            if type(value) is not type(choices[0]) or value not in choices:
                allowed = ", ".join(json.dumps(choice) for choice in choices)
                raise ValueError(f"the rule {name} must be one of {allowed}, not {value!r:.40}")
        if self.teams == "fixed":  # nothing is called, so both values are one game
            object.__setattr__(self, "trump_calls", True)

    @classmethod
    def from_dict(cls, values: JsonObject) -> "Rules":
        for name in values:
            if name not in CHOICES:
                close = difflib.get_close_matches(str(name), CHOICES, 1)
                hint = f"did you mean {close[0]}?" if close else f"choose from {', '.join(CHOICES)}"
                raise ValueError(f"unknown rule {name!r:.40}: {hint}")
        return cls(**values)

    @classmethod
    def from_options(cls, options: Iterable[str]) -> "Rules":
        """From command-line words, such as `swaps=false` and `packet=1`."""
        values = {}
        for option in options:
            name, _, text = (part.strip() for part in option.partition("="))
            spelled = {str(choice).lower(): choice for choice in CHOICES.get(name, ())}
            values[name] = spelled.get(text.lower(), text)
        return cls.from_dict(values)

    def to_dict(self) -> JsonObject:
        return dataclasses.asdict(self)

    def differences(self, other: "Rules") -> str:
        """Empty if deals are played alike under both: the last level only ends a match."""
        own, others = self.to_dict(), other.to_dict()
        names = [name for name in own if own[name] != others[name] and name != "last_level"]
        return ", ".join(f"{name}={own[name]} (now {others[name]})" for name in names)

    def encode(self) -> tuple[int, ...]:
        """As the engine's record."""
        calls = NO_CALLS if self.teams == "fixed" else ANY_CALLS if self.trump_calls else SIDE_CALLS
        switches = (self.swaps, self.throws, calls, self.free_trump_bombs)
        return (self.packet, *switches, self.multiplier == "linear", parse_rank(self.last_level))

    @classmethod
    def decode(cls, numbers: Iterable[int]) -> "Rules":
        packet, swaps, throws, calls, free_bombs, linear, last_level = map(int, numbers)
        return cls(
            packet,
            bool(swaps),
            bool(throws),
            calls != SIDE_CALLS,
            bool(free_bombs),
            "linear" if linear else "doubling",
            RANK_NAMES[last_level],
            "fixed" if calls == NO_CALLS else "called",
        )


DEFAULT_RULES = Rules()


def checked_rules(rules: object) -> Rules:
    if not isinstance(rules, Rules):
        raise ValueError(f"rules must be a Rules, such as Rules(swaps=False), not {rules!r:.40}")
    return rules
