"""Cards, calls, levels and trumps as people write them, in logs and in chat."""

import re
import unicodedata
from collections import Counter

from ..engine.constants import BIG_JOKER, LITTLE_JOKER, NO_TRUMP
from .notation import CARD_NAMES, RANK_NAMES, SUIT_NAMES, Cards, NotationError

LONGEST_TEXT = 4096

# Each spelling becomes one letter: a suit, a rank, or `l` or `b` for a joker.
_SPELLINGS = {
    "D": "♦ ♢ 方块 方塊 方片 DIAMONDS DIAMOND",
    "C": "♣ ♧ 梅花 草花 CLUBS CLUB",
    "H": "♥ ♡ ❤ 红桃 紅桃 红心 紅心 HEARTS HEART",
    "S": "♠ ♤ 黑桃 SPADES SPADE",
    "l": "LJ 小王 小鬼 小猫 LITTLEJOKER SMALLJOKER BLACKJOKER",
    "b": "BJ 大王 大鬼 大猫 BIGJOKER REDJOKER",
    "T": "10 TEN",
    "A": "ACE",
    "K": "KING",
    "Q": "QUEEN",
    "J": "JACK",
    **dict(
        zip(
            "23456789",
            ["TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE"],
            strict=True,
        )
    ),
}
_LETTERS = {word: letter for letter, words in _SPELLINGS.items() for word in words.split()}
_SPELLING = re.compile("|".join(sorted(_LETTERS, key=len, reverse=True)))
_INVISIBLE = dict.fromkeys(map(ord, "\ufe0e\ufe0f\ufeff\u200b"))
_JOKERS = {"l": LITTLE_JOKER, "b": BIG_JOKER}

_SUIT, _RANKS = f"[{SUIT_NAMES}]", f"[{RANK_NAMES}]+"
_RUNS = [
    re.compile(f"(?P<joker>[lb])|(?P<suit>{_SUIT})(?P<ranks>{_RANKS})"),
    re.compile(f"(?P<joker>[lb])|(?P<ranks>{_RANKS})(?P<suit>{_SUIT})"),
]
_WORD = re.compile(r"""[^\s,、;:/|+&和\[\](){}<>【】「」'"‘’“”`.。!]+""")
# Spaces that lie inside one word: "ace of spades", "big joker", "S5 x2".
_INNER_SPACE = re.compile(
    r"\s+of\s+|(?:(?<=big)|(?<=red)|(?<=little)|(?<=small)|(?<=black))\s+(?=joker)"
    r"|\s+(?=[x×*]\s*[1-4]\b)|(?<=[x×*])\s+(?=[1-4]\b)",
    re.IGNORECASE,
)
_COUNTS = {"一对": 2, "对": 2, "两张": 2, "三张": 3, "四张": 4}
_COUNTS |= {f"{sign}{count}": count for sign in "X×*" for count in range(1, 5)}
_COUNT = re.compile("|".join(map(re.escape, _COUNTS)))

_COPIES = {
    spelling: copy
    for copy, spellings in enumerate(("1 一 FIRST", "2 二 SECOND", "3 三 THIRD", "4 四 FOURTH"), 1)
    for spelling in spellings.split()
}
_COPY = re.compile(
    r"#\s*(\d+)|第\s*(\S)\s*[张張个]|\b(\d)(?:st|nd|rd|th(?=\s+\S))\b|\b(first|second|third|fourth)\b",
    re.IGNORECASE,
)
_PASSES = ("PASS", "过", "過", "过牌", "不要", "不叫", "不亮", "不抢", "不炒")
_NO_TRUMP = ("NT", "NONE", "NOTRUMP", "NO-TRUMP", "NO TRUMP", "无主", "無主")


def _text(text: Cards) -> str:
    if not isinstance(text, str):
        try:
            text = " ".join(text)
        except TypeError:
            raise NotationError(f"cards are text, such as 'S5 S5', not {text!r:.40}") from None
    if len(text) > LONGEST_TEXT:
        raise NotationError(f"cards as text take at most {LONGEST_TEXT} characters")
    return " ".join(unicodedata.normalize("NFKC", text).translate(_INVISIBLE).split())


def _letters(word: str) -> str:
    return _SPELLING.sub(lambda found: _LETTERS[found[0]], word.upper())


def _words(text: Cards) -> list[str]:
    """A suit and ranks that stand apart become one word: "♠ A K", "A K ♠" or "♠A K"."""
    words = _WORD.findall(_INNER_SPACE.sub("", _text(text)))

    def kind(word: str) -> str:
        letters = _letters(word)
        if re.fullmatch(_SUIT, letters):
            return "S"
        if re.fullmatch(_RANKS, letters):
            return "R"
        # In "S5 5" a suit is as likely forgotten as meant, since each card has its letter.
        return "o" if not word.isascii() and re.fullmatch(_SUIT + _RANKS, letters) else "-"

    runs = re.finditer("[So]R+|R+S|.", "".join(map(kind, words)))
    return ["".join(words[run.start() : run.end()]) for run in runs]


def _cards_of(word: str) -> list[int]:
    letters, copies = _letters(word), 1
    if (count := _COUNT.search(letters)) and (count.start() == 0 or count.end() == len(letters)):
        letters, copies = _COUNT.sub("", letters, 1), _COUNTS[count[0]]
    for pattern in _RUNS:
        if letters and not pattern.sub("", letters):
            cards = [
                _JOKERS[run["joker"]] if run["joker"] else CARD_NAMES.index(run["suit"] + rank)
                for run in pattern.finditer(letters)
                for rank in run["joker"] or run["ranks"]
            ]
            if copies == 1 or len(cards) == 1:
                return cards * copies
    if letters in ("JOKER", "王", "鬼", "🃏"):
        raise NotationError(f"{word!r} is ambiguous: write LJ (小王) or BJ (大王)")
    if re.fullmatch(_RANKS, letters):
        raise NotationError(f"{word[:20]!r} is ambiguous: add its suit, as in S{letters[:20]}")
    if re.fullmatch(_SUIT, letters):
        raise NotationError(f"{word!r} is ambiguous: join it to a rank, as in {letters}5")
    raise NotationError(
        f"unknown card {word[:20]!r}: write a suit (D C H S) and a rank (2-9 T J Q K A), or LJ or BJ"
    )


_WRITTEN = {name: card for card, name in enumerate(CARD_NAMES)}
_WRITTEN_RANKS = {name: rank for rank, name in enumerate(RANK_NAMES)}


def parse_cards(text: Cards) -> list[int]:
    """`H3 H3 H4 H4`, `H3344`, `3h3h4h4h`, `♥3 3 4 4` and `红桃3344` are the same cards."""
    text = _text(text)
    if set(words := text.split()) <= _WRITTEN.keys():  # as records have them, and much quicker
        return [_WRITTEN[word] for word in words]
    return [card for word in _words(text) for card in _cards_of(word)]


def parse_card(text: str) -> int:
    if len(cards := parse_cards(text)) != 1:
        raise NotationError(f"{text!r:.40} is not one card")
    return cards[0]


def is_pass(text: Cards) -> bool:
    return " ".join(_WORD.findall(_text(text))).upper() in _PASSES


def parse_calls(text: Cards) -> list[tuple[int, int]]:
    """`SA#1 HA#2`, or `第1张黑桃A 第2张红桃A`, as (card, copy) pairs."""
    text = _text(text)
    copies = [_COPIES.get(found[found.lastindex or 0].upper(), 0) for found in _COPY.finditer(text)]
    parts = [parse_cards(part) for part in _COPY.sub("\n", text).split("\n")]
    # Each copy's number comes after its card, or else each comes before.
    spare, cards = (parts[-1], parts[:-1]) if parts[0] else (parts[0], parts[1:])
    if spare or not all(copies) or any(len(card) != 1 for card in cards):
        raise NotationError(
            f"a call is a card and a copy from 1 to 4, as in SA#1, not {text[:40]!r}"
        )
    return [(card, copy) for (card,), copy in zip(cards, copies, strict=True)]


def parse_pick(text: Cards, phase: str) -> tuple[int, int]:
    """The card and the copies of one pick, as `action_text` writes it."""
    groups = parse_calls(text) if phase == "call" else [*Counter(parse_cards(text)).items()]
    if len(groups) != 1:
        raise NotationError(f"a pick is copies of one card, not {text!r:.40}")
    return groups[0]


def parse_rank(rank: str | int) -> int:
    if isinstance(rank, str) and rank in _WRITTEN_RANKS:
        return _WRITTEN_RANKS[rank]
    letter = _letters(_text(str(rank)))
    if len(letter) != 1 or letter not in RANK_NAMES:
        raise NotationError(f"unknown level {rank!r:.20}: choose from {' '.join(RANK_NAMES)}")
    return RANK_NAMES.index(letter)


def parse_trump(trump: str | None) -> int:
    text = _text(str(trump))
    if text.upper() in _NO_TRUMP:
        return NO_TRUMP
    if len(letter := _letters(text)) != 1 or letter not in SUIT_NAMES:
        raise NotationError(
            f"unknown trump {trump!r:.20}: choose from D C H S, or None for no-trump"
        )
    return SUIT_NAMES.index(letter)
