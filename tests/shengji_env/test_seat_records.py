"""A seat's record gives back just what that seat knew."""

import random
import re

import numpy as np
import pytest
from helpers import SIZES, STORED, game_at, size_for

import agents
from shengji_env import Game, RecordError, Rules, SeatRecord, View, observation_in
from shengji_env.envs.playing import finish_move


def starts_of_moves(game, seed):
    """Half of its picks are random, so that it has many swaps and failed throws."""
    rng, bot = random.Random(seed), agents.load("heuristic")

    def pick(now):
        return (
            rng.choice(now.legal_actions())
            if rng.random() < 0.5
            else bot.act(now.observe(now.seat))
        )

    while not game.result:
        yield game
        finish_move(game, pick)
    yield game


def assert_reads_true(game, seat):
    text, seen = str(game.to_record(seat=seat)), game.observe(seat, history=True)
    read = observation_in(text, history=True)
    assert all(np.array_equal(read[key], seen[key]) for key in seen), text


@pytest.mark.parametrize("seed", range(16))
def test_it_gives_the_true_observation(seed):
    rng = random.Random(seed)
    start = game_at(size_for(seed), seed, rng.choice(["called", "called", "fixed"]))
    if seed % 3 == 0:
        start = Game.draw(seed, level="2", dealer=None, rules=start.rules)
    for game in starts_of_moves(start, seed):
        if game.phase != "play" or rng.random() < 0.1:
            for seat in {game.seat, rng.randrange(game.rules.seats)}:
                assert_reads_true(game, seat)


@pytest.mark.parametrize("seed", range(6))
def test_it_keeps_the_picks_of_an_unfinished_move(seed):
    rng, game, phases = random.Random(seed), game_at(size_for(seed), seed, "called"), set()
    while len(game.tricks) < 4:
        if "picks" in str(game.to_record(seat=game.seat)):
            phases.add(game.phase)
            assert_reads_true(game, game.seat)
            assert_reads_true(game, (game.seat + 1) % game.rules.seats)
        game.step(rng.choice(game.legal_actions()))
    assert phases == {"bury", "play", *["call"] * (game.rules.calls > 1)}


@pytest.mark.slow
def test_it_does_at_every_move_of_a_deal_with_swaps_and_failed_throws():
    for game in starts_of_moves(Game.draw(131), 131):
        for seat in [game.seat] if game.phase == "play" else range(6):
            assert_reads_true(game, seat)
    assert {"swap", "fail"} <= {event.kind for event in game.events}


@pytest.mark.parametrize("size", SIZES)
def test_it_is_the_same_whatever_the_seat_cannot_see(size):
    rules = Rules(seats=size[0], decks=size[1])
    deck = Game(5, rules=rules).deal_record().start.deck.split()
    hidden = [place for place, seat in enumerate(rules.receivers(0)) if seat > 1]
    other = [*deck]
    for place, origin in zip(hidden, random.Random(0).sample(hidden, len(hidden)), strict=True):
        other[place] = deck[origin]
    texts = []
    for cards, first in ((deck, 0), (other, 10)):
        game, seen = Game(deck=cards, dealer=0, rules=rules), []
        while game.phase in ("bid", "bury", "swap"):
            if game.seat == 1 or game.phase == "bury":
                seen.append(str(game.to_record(seat=1)))
            game.play(game.hand(0)[first:][: rules.bottom_size] if game.phase == "bury" else "pass")
        texts.append([*seen, str(game.to_record(seat=1))])
    assert texts[0] == texts[1]


TYPED = """shengji seat record 1
rules: classic
seat: 2
dealer: 0
cards: H3 H4 H5 H6 H9 HQ C3 C4 C5 C6 C7 C8 C9 D3 D4 D5 D6 D7 S3 S4 S5 S6 S7 LJ BJ
0 bids S2 at 4
0 buries
0 plays HA HA
1 plays H7 H8
2 plays H3 H4
3 plays HT D8
0 throws CA CQ, leads CQ
1 plays CK
"""


def test_a_typed_record_knows_the_voids_and_the_shown_cards(tmp_path):
    view = View.from_record(TYPED)
    assert (view.voids[3], view.no_pairs[1], view.shown[0]) == (["H"], ["H"], ["CA"])
    assert view.is_legal("C3") and not view.is_legal("D3")
    (tmp_path / "seat.txt").write_bytes(TYPED.replace("\n", "\r\n").encode("utf-8-sig"))
    SeatRecord.load(tmp_path / "seat.txt").save(tmp_path / "again.txt")
    assert (tmp_path / "again.txt").read_text().replace("level: 2\n", "") == TYPED


@pytest.mark.parametrize(
    "retype",
    [
        str.upper,
        str.lower,
        lambda text: text.replace(" plays ", ": ").replace("\n2: ", "\nme: "),
        lambda text: re.sub(r"(?m)^(\d)", r"  Seat \1", text).replace("\n", "  # a note\n\n"),
        lambda text: text.replace("HA HA", "♥A ♥A").replace("HT D8", "10h, 8d").replace(":", "："),
        lambda text: text.replace("H3 H4 H5 H6 H9 HQ C", "H34569Q\ncards: C").replace(
            "LJ BJ", "小王 大王"
        ),
        lambda text: text.replace("at 4", "after 4 cards").replace(
            "throws CA CQ, leads", "throws CAQ but leads"
        ),
        lambda text: text.replace("0 buries", "1 passes\n2 passes\n0 takes\n0 buries"),
        lambda text: text.replace("0 buries\n", "# 1st trick\n#2\n").replace(
            "HA HA", "HA HA # 10 points"
        ),
        lambda text: text.replace("H7 H8", "H7 H8#0 points").replace(
            "seat: 2", "seat: 2 # 3rd, on call"
        ),
        lambda text: (
            text.replace(" C3", "\n  C3").replace(" S3 S4", "\n3♠ 4♠").replace("cards: ", "Hand:\n")
        ),
        lambda text: text.replace("D3 D4 D5 D6 D7", "\n♦: 3 4 5 6 7 # 5 of them\n"),
        lambda text: re.sub(r"(?m)^(\d) ", r"\1. ", text),
        lambda text: re.sub(r"(?m)^(\d) ", r"- (\1) ", text),
        lambda text: re.sub(r"(?m)^(\d) ", r"12) Player \1, ", text).replace("plays", "played"),
        lambda text: text.replace("3 plays HT D8", "3: 8♦ 10♥").replace("1 plays CK", "1梅花K"),
        lambda text: text.replace("bids S2 at 4", "bids黑桃2at4").replace(
            "CQ, leads CQ", "梅花Q,led梅花Q"
        ),
        lambda text: text.replace("at 4", "(at card 4).").replace("dealer: 0", "Dealer = seat 0."),
        lambda text: text.replace("classic", "Classic,\n  Seats = 4").replace(
            "cards:", "trump: ♠\ncards:"
        ),
    ],
)
def test_typed_variants_read_alike(retype):
    assert View.from_record(retype(TYPED)) == View.from_record(TYPED)


@pytest.mark.parametrize(
    "calls",
    [
        "SA#1 HA#2 # 2 aces",
        "SA #1, HA # 2 #3",
        "#1 SA #2 HA # 1st and 2nd",
        "first SA, second HA # 1 of each",
        "first SA, second HA #1st",
        "第1张黑桃A 第2张红桃A#note",
    ],
)
def test_a_call_is_told_from_a_comment(calls):
    record = SeatRecord.from_text(f"shengji seat record 1\nseat: 0\ndealer: me\n0 calls {calls}")
    assert [*map(str, record.moves)] == ["0 calls SA#1 HA#2"]


@pytest.mark.parametrize("filler", [",", " ", ", ", "#", "at ", "lead ", "1. ", "\t;"])
@pytest.mark.parametrize("start", ["0 bids S2", "0 plays HA", "0 calls SA#1", "cards:", "0"])
def test_long_lines_of_filler_are_refused(start, filler):
    lines = f"{start} {filler * (4000 // len(filler))}\n" * 15
    with pytest.raises(RecordError):
        View.from_record(TYPED + lines + "0 0")


NEXT_LEAD = "2 plays C3\n3 plays CT\n1 plays "


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("H7 H8", "HA H8", "move 4 .*more than 2 copies of HA"),
        ("H7 H8", "H9 H9", "move 4 .*more than 2 copies of H9"),
        ("H3 H4\n", "H3 HK\n", "move 5 .*HK"),
        ("H3 H4\n", "H3 C4\n", "move 5 .*suit"),
        ("1 plays CK\n", f"1 plays CK\n{NEXT_LEAD}HJ\n2 plays H5\n3 plays HK\n", "move 13 .*void"),
        ("1 plays CK\n", f"1 plays CK\n{NEXT_LEAD}HJ HJ\n", "move 11 .*had no pair"),
        (
            "1 plays CK\n",
            f"1 plays CK\n{NEXT_LEAD}CJ\n2 plays C4\n3 plays CJ\n0 plays D9\n",
            "move 14 .*shown CA",
        ),
        ("throws CA CQ, leads CQ", "plays D8 D3", "move 7 .*would be D3"),
        ("leads CQ", "leads CA", "move 7 .*could beat"),
        ("1 plays H7", "3 plays H7", "move 4 .*seat 1's turn"),
        ("0 bids S2 at 4\n", "", "move 1 .*trump: SUIT.*flips"),
        ("cards:", "trump: H\ncards:", "move 3 .*make the trump S, but `trump:` says H"),
        ("1 plays H7 H8", "H7 H8", "move 4 .*a move is a seat"),
        ("1 plays CK", "1 picks CK", "move 8 .*another seat's picks"),
        ("1 plays CK", "1 plays CK\n2 picks C3", "move 9 .*ends the move"),
        ("0 buries", "0 bids H2 H2\n0 buries", "move 2 .*overturn_own=true would allow"),
        ("0 buries", "0 bids H2 H2 at 9\n0 buries", "move 2 .*overturn_own=true would allow"),
        ("0 buries", "0 buries\n1 bids H2 H2", "move 3 .*swaps=true would allow"),
        ("classic", "classic throws=false", "move 7 .*throws=true would allow"),
        ("classic", "classic packet=5", "move 1 .*packet=1 would allow"),
        ("classic", "classic teams=called", "move 3 .*teams=fixed would allow"),
        ("rules: classic", "", "move 1 .*classic would allow"),
        ("2 plays H3 H4", "2 plays H3 C4", "move 5 [^(]*\\([^(]*$"),
        ("0 buries", "1 bids H2\n0 buries", "move 2 .*no chance"),
        ("HT D8", "HT D1", "move 6 "),
        ("LJ BJ", "LJ", "move 2 .*cards lists 24"),
        ("record 1", "record 2", "version 2"),
        ("seat: 2\n", "", "gives your seat"),
        ("shengji seat record 1", "{", "begins with"),
        ("dealer: 0", "dealer: 0" + " " * 2**16, "at most 65,536"),
    ],
)
def test_a_contradiction_is_refused_by_its_moves_number(old, new, message):
    with pytest.raises(RecordError, match=message):
        View.from_record(TYPED.replace(old, new))


def test_the_stored_record_opens():
    assert View.from_record(SeatRecord.load(STORED / "seat-record-v1.txt")) == View.from_record(
        TYPED
    )


def test_a_set_position_says_what_it_cannot_know():
    with pytest.warns(UserWarning, match="knows nothing of the bids"):
        Game.from_position(["H3", "H4"] * 3, played=["H5", "H6"] * 3)
