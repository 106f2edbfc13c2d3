"""What people may call themselves."""

import unicodedata
from collections.abc import Iterable

from shengji_env.game.credits import UNNAMED_PERSON

from ..base import Refused
from .setup import LABELS

LONGEST_NAME = 16
# The page's own words for players, in one language or the other.
_FOR_THE_HOST = ("host", "桌主")
_FOR_BOTS = (
    *("maple", "plum", "orchid", "bamboo", "pine", "lotus"),
    *("小枫", "小梅", "小兰", "小竹", "小松", "小荷"),
    *("your model", "你的模型", "预训练模型", "模型加推演", "业余好手", "入门电脑"),
    *LABELS,
)
_FOR_NOBODY = ("you", "你", UNNAMED_PERSON, *_FOR_BOTS)


def folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def free_name(text: str, taken: Iterable[str], is_host: bool = False) -> str:
    """Return the name without control characters, which could hide or reverse the text round it."""
    shown = "".join(each for each in text if unicodedata.category(each) not in ("Cc", "Cf", "Cs"))
    name = " ".join(shown.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise Refused("bad_name", count=LONGEST_NAME)
    if folded(name) in _FOR_NOBODY or (folded(name) in _FOR_THE_HOST and not is_host):
        raise Refused("name_reserved")
    if folded(name) in map(folded, taken):
        raise Refused("name_taken")
    return name
