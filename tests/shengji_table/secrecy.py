"""A check of everything that a page was sent, against the finished deal."""

import collections
import json
import re

from shengji_table.review.frames import positions

CARD = re.compile(r"\b(?:[SHCD][2-9TJQKA]|[LB]J)\b")
TABLE_KEYS = {
    *(
        "match",
        "deal",
        "stage",
        "moment",
        "scene",
        "log",
        "options",
        "outcome",
        "seats",
        "settings",
    ),
    *("lapsed", "open_deals", "has_next_deal", "can_take_back", "warnings", "chance_seconds"),
    *("offer", "take_back", "waiting_for", "timed", "awaited", "bots_failed"),
}


def cards_in(value):
    return CARD.findall(json.dumps(value))


def assert_only_what_the_seat_knows(messages, played, seat):
    """Each field that can name a card is held to the seat's own view; no other field may name one."""
    views = [game.view(seat) for game in positions(played)]
    events = [(event.seat, list(event.cards)) for event in played.events_seen_by(seat)]
    checked = 0
    for message in json.loads(json.dumps(messages)):
        state = message.get("state") or {}
        message.pop("welcome", None), (state.get("host") or {}).pop("invitation", None)
        table = state.get("table")
        if table and table["outcome"]:
            break
        if table:
            assert table.keys() == TABLE_KEYS
            _check_deal(table, views, events, seat)
            checked += 1
        assert cards_in(message) == []
    assert checked > 10


def _check_deal(table, views, events, seat):
    scene, log, options = table["scene"], table.pop("log"), table.pop("options") or {}
    hand = collections.Counter(each["card"] for each in scene.pop("hand"))
    assert [(entry["seat"], entry["cards"]) for entry in log] == events[: len(log)]
    assert all(
        entry.keys() <= {"kind", "seat", "cards", "trick", "points", "led", "own_calls"}
        for entry in log
    )
    assert {
        *cards_in(
            [options.get("bids"), options.get("playable"), table.pop("offer"), table.pop("lapsed")]
        )
    } <= {*hand}
    assert scene["seat"] == seat and scene["hands"] is None
    assert scene["turn"] is None or scene["phase"] not in ("bid", "swap")

    public = [scene.pop(key) for key in ("bid", "flipped", "calls", "trick", "last_trick")]
    assert {*cards_in(public)} <= {*cards_in(log)}
    bottom, unseen = scene.pop("bottom"), scene.pop("unseen")
    if scene["phase"] == "bid":
        most = collections.Counter(next(view for view in views if view.phase != "bid").hand)
        assert hand <= most and hand.total() <= views[0].rules.hand_size and bottom is None
        assert unseen == {card: views[0].rules.decks - hand[card] for card in unseen}
    else:
        own = (hand, bottom, unseen)
        assert any(
            own == (collections.Counter(view.hand), view.bottom, view.unseen()) for view in views
        )
