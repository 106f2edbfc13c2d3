"""Why a move was refused. The engine's mask alone decides that it was."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..arrays import CardCounts
from ..engine import single
from ..engine.cards import CARD_AT, STRENGTH_AT, SUIT_AT
from ..engine.constants import DECKS, FEWEST_JOKERS, NO_TRUMP, PASS, TRUMPS
from .actions import action_text
from .notation import CARD_NAMES, SUIT_NAMES, no_such_copy
from .raw_deal import RawDeal

# A user interface translates by the code, and fills in the same fields.
REASONS = {
    "deal_over": "the deal is over",
    "bad_text": "{detail}",
    "bad_action": "an action is a whole number from 0 to 216, not {detail}",
    "masked_action": "action {count} ({cards}) is not legal now: {detail}",
    "cannot_pass": "you cannot pass now",
    "no_cards": "name at least one card",
    "not_held": "you do not hold {cards}",
    "bid_shape": "a bid is identical level cards, or at least {count} identical jokers",
    "bid_own": "you cannot overturn your own bid {cards}",
    "bid_too_weak": "the bid does not beat the standing bid {cards}",
    "bury_count": "bury exactly {count} cards",
    "call_count": "make exactly {detail}",
    "call_copy": "{cards} cannot be called: {detail}",
    "call_twice": "the two calls must differ",
    "call_trump": "only side-suit cards may be called, and {cards} is a trump",
    "lead_one_suit": "a lead is all of one suit, and {cards} is not",
    "lead_one_unit": "throws are off, and {cards} is not one group or tractor",
    "follow_count": "play as many cards as were led: {count}",
    "follow_suit": "you hold {cards} and must follow suit",
    "follow_tractor": "you hold the tractor {cards} and must play a tractor",
    "follow_pair": "you hold the pair {cards} and must play a pair",
    "follow_triple": "you hold the triple {cards} and must play a triple",
    "follow_bomb": "you hold the bomb {cards} and must play a bomb",
}
_GROUP_REASONS = {2: "follow_pair", 3: "follow_triple", 4: "follow_bomb"}


class IllegalMove(ValueError):
    """A refused move. `reason` is a key of `REASONS`; `cards`, `count` and `detail` fill it in."""

    lifted_by = ""  # a house rule that would allow the move, such as "throws=true"

    def __init__(
        self, reason: str, cards: Sequence[str] = (), count: int = 0, detail: str = ""
    ) -> None:
        super().__init__(reason, list(cards), count, detail)
        self.reason, self.cards, self.count, self.detail = reason, list(cards), count, detail

    def __str__(self) -> str:
        cause = REASONS[self.reason].format(
            cards=" ".join(self.cards), count=self.count, detail=self.detail
        )
        return naming_rule(cause, self.lifted_by)


def naming_rule(refusal: str, rule: str) -> str:
    return f"{refusal} (the house rule {rule} would allow that)" if rule else refusal


class BatchIllegalMove(IllegalMove):
    """The first illegal action of a batch, at `index`. No deal has moved."""

    def __init__(self, index: int, refusal: IllegalMove) -> None:
        super().__init__(*refusal.args)
        self.index, self.args = index, (index, refusal)

    def __str__(self) -> str:
        return f"actions[{self.index}]: {super().__str__()}"


def _suits(deal: RawDeal) -> CardCounts:
    return SUIT_AT[int(deal.table["trump"] == NO_TRUMP)]


def _by_slot(deal: RawDeal, counts: CardCounts) -> CardCounts:
    return counts[CARD_AT[deal.order]]


def not_held(deal: RawDeal, counts: CardCounts) -> IllegalMove | None:
    row = _by_slot(deal, counts)
    short = row > deal.own["hand"]
    return IllegalMove("not_held", deal.names(row * short)) if short.any() else None


def explain_bid(deal: RawDeal, counts: CardCounts) -> IllegalMove:
    table = deal.table
    level = CARD_NAMES[table["level"]][1]
    bid_cards = [*(suit + level for suit in SUIT_NAMES), "LJ", "BJ"]
    name = CARD_NAMES[counts.argmax()]
    fewest_jokers = min(FEWEST_JOKERS, deal.rules.decks)
    too_few_jokers = name in ("LJ", "BJ") and counts.sum() < fewest_jokers
    if counts.max() < counts.sum() or name not in bid_cards or too_few_jokers:
        return IllegalMove("bid_shape", count=fewest_jokers)
    standing = [bid_cards[table["bid_strain"]]] * table["bid_copies"]
    barred = single.smallest_bid(deal.states, bid_cards.index(name)) > DECKS
    return IllegalMove(
        "bid_own" if barred and table["bidder"] == deal.seat else "bid_too_weak", standing
    )


def explain_calls(deal: RawDeal, calls: list[tuple[int, int]]) -> IllegalMove:
    for card, copy in calls:
        if copy > deal.rules.decks:
            why = no_such_copy(copy, deal.rules.decks)
            return IllegalMove("call_copy", [f"{CARD_NAMES[card]}#{copy}"], detail=why)
    trumps = CARD_AT[deal.order][_suits(deal) == TRUMPS]
    called = [CARD_NAMES[card] for card, _ in calls if card in trumps]
    return (
        IllegalMove("call_twice")
        if len({*calls}) < len(calls)
        else IllegalMove("call_trump", called[:1])
    )


def _owed(deal: RawDeal) -> IllegalMove:
    """Name what the follow in progress owes next."""
    own, owed = deal.own, deal.own["owed"]
    width, length = int(owed["width"]), int(owed["length"])
    in_suit = _suits(deal) == deal.table["lead_suit"]
    exact = np.flatnonzero(in_suit & (own["hand"] == width))
    strengths = STRENGTH_AT[int(deal.table["trump"] == NO_TRUMP)]
    by_strength = {int(strengths[slot]): slot for slot in exact}
    low = next(low for low in by_strength if all(low + up in by_strength for up in range(length)))
    row = np.zeros_like(own["hand"])
    row[[by_strength[low + up] for up in range(length)]] = width
    return IllegalMove("follow_tractor" if length > 1 else _GROUP_REASONS[width], deal.names(row))


def explain_cards(start: RawDeal, stuck: RawDeal, counts: CardCounts) -> IllegalMove:
    """For a bury, lead or follow from the hand. `stuck` is as far as it could be spelled."""
    row, table = _by_slot(start, counts), start.table
    if start.phase == "bury":
        return IllegalMove("bury_count", count=start.rules.bottom_size)
    if not table["plays"]:
        mixed = len(set(_suits(start)[row > 0])) > 1
        return IllegalMove("lead_one_suit" if mixed else "lead_one_unit", start.names(row))
    if counts.sum() != table["lead_size"]:
        return IllegalMove("follow_count", count=int(table["lead_size"]))
    in_suit = _suits(start) == table["lead_suit"]
    if row[in_suit].sum() < min(counts.sum(), start.own["hand"][in_suit].sum()):
        return IllegalMove("follow_suit", start.names(start.own["hand"] * in_suit))
    return _owed(stuck)


def explain_action(deal: RawDeal, action: int) -> IllegalMove:
    if not 0 <= action <= PASS:
        return IllegalMove("bad_action", detail=f"{action!s:.40}")
    if deal.phase == "over":
        return IllegalMove("deal_over")
    legal = [f"{each} ({action_text(each, deal.phase)})" for each in deal.legal_actions()]
    why = "choose from " + ", ".join(legal[:6]) + (", ..." if len(legal) > 6 else "")
    if action != PASS and deal.phase != "call":
        card, extra = divmod(action, DECKS)
        if Counter(deal.names(deal.own["hand"]))[CARD_NAMES[card]] <= extra:
            why = "you do not hold that"
        elif deal.own["owed"]["width"] and not deal.own["owed"]["next_strength"]:
            why = f"{_owed(deal)}; {why}"
    return IllegalMove("masked_action", [action_text(action, deal.phase)], action, why)
