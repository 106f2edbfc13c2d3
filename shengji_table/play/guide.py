"""The guided first deal, and why each move that it suggests makes sense. The words are the page's."""

from shengji_env import Game, Rules, View

GUIDE_OPPONENTS = "baseline"
TEACHER = "heuristic"  # its rules of thumb can be put in words, where a model's habits cannot
_SEED = 134  # a deal in which seat 0 holds the biggest bid, and then a winning hand


def guided_deal() -> Game:
    """With one chance to bid, on a full hand, calls of side suits only, and no swaps or throws."""
    return Game(_SEED, rules=Rules(packet=35, swaps=False, throws=False, trump_calls=False))


def reasons_for(game: Game, move: str) -> list[str]:
    """Codes of what is true of this bury, call or play, as far as the mover can see."""
    view, words = game.view(game.seat), move.split()
    if view.phase == "bury":
        return _for_bury(view, words)
    if view.phase == "call":
        holds_one = any(word.partition("#")[0] in view.hand for word in words)
        return ["call_high", *["call_after_own"] * holds_one]
    if not view.trick:
        return [_for_lead(view, words)]
    after = game.copy()
    after.play(move)
    winner = after.tricks[-1].winner if not after.view(0).trick else after.view(0).winner
    return [_for_follow(view, words, winner)]


def _for_bury(view: View, cards: list[str]) -> list[str]:
    buried, held = ([*map(view.suit_of, each)] for each in (cards, view.hand))
    empties = any(buried.count(suit) == held.count(suit) for suit in buried)
    has_points = any(map(view.points_of, cards))
    return ["bury_void" if empties else "bury_short", *["bury_points"] * has_points]


def _for_lead(view: View, cards: list[str]) -> str:
    suit, top = view.suit_of(cards[0]), max(cards, key=view.strength_of)
    can_be_beaten = any(
        copies >= cards.count(top)
        for card, copies in view.unseen().items()
        if view.suit_of(card) == suit and view.strength_of(card) > view.strength_of(top)
    )
    if not can_be_beaten:
        return "lead_top"
    if any(call.gone < call.copy and view.suit_of(call.card) == suit for call in view.calls):
        return "lead_friend"
    return "lead_group" if len(cards) > 1 else "lead_trump" if suit == "trump" else "lead_away"


def _for_follow(view: View, cards: list[str], winner: int | None) -> str:
    if winner == view.seat:
        is_led_suit = view.suit_of(cards[0]) == view.suit_of(view.trick[0].cards[0])
        return "follow_win" if is_led_suit else "follow_ruff"
    if not any(map(view.points_of, cards)):
        return "follow_low"
    is_ally = winner in view.dealer_side and view.seat in view.dealer_side
    return "follow_feed" if is_ally else "follow_points"
