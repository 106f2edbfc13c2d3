"""Text and pictures. test_knowledge.py shows that they leak nothing."""

import io
import json

import gymnasium
import numpy as np
import pytest
from helpers import STORED, assert_one_line_error, finished, position, run_python
from PIL import Image

from shengji_env import SINGLE_SEAT_ID, BatchEnv, Game, Match, env
from shengji_env.game.display import sprites

RECORD = STORED / "record-v1.json"


def in_a_second_trick():
    game = position(
        ["HAKQ", "HK35", "S34 C3", "H678", "H678", "HT9 C4"],
        calls="HK#1 HA#3",
        burier=4,
        bottom="D5",
    )
    for move in ("HA", "HK", "C3", "H6", "H6", "HT", "HK HQ"):
        game.play(move)
    return game


def test_a_view_says_who_is_who_and_what_is_wanted():
    assert str(in_a_second_trick().view(1)).splitlines() == [
        "Level 2, spades are trump, seat 0 deals. Phase: play.",
        "Swaps: seat 4. Seat 4 buried last.",
        "Called: HK#1, the first HK: played.",
        "Called: HA#3, the third HA: 1 played, and 1 more must come before it.",
        "Opponents: 0 of the 160 points that they need; seats still unknown hold 0 more.",
        "  seat 0  dealer    level 2   20 points  leads  HQ HK  <- winning",
        "  seat 1  friend    level 2    0 points",
        "  seat 2  opponent  level 2    0 points",
        "  seat 3  unknown   level 2    0 points",
        "  seat 4  unknown   level 2    0 points",
        "  seat 5  unknown   level 2    0 points",
        "Known to have none of: seat 2: H",
        "Played so far: seat 0: HQ HK HA | seat 1: HK | seat 2: C3 | seat 3: H6 | seat 4: H6 | seat 5: HT",
        "Seat 1 holds:",
        "  H     H3 H5",
        "Seat 1 is to follow with 2 cards, in H if it can.",
    ]


def test_a_game_prints_every_hand_and_the_last_trick_by_seat():
    game = in_a_second_trick()
    assert "won by seat 0: seat 0 led: HA | seat 1: HK | seat 2: C3" in str(game)
    assert str(game).count("holds:") == 5 and "Bottom: D5" in str(game)
    assert repr(game) == "<Game at level 2, phase play, after 7 moves>"


def test_a_transcript_tells_the_whole_deal():
    game = Game.load(RECORD)
    told, plays = game.transcript(), [cards for trick in game.tricks for cards in trick.plays]
    lines = [
        line.partition(": ")[2].partition("  (")[0]
        for line in told.splitlines()
        if line[8:9] == ":" and line[0] == " "
    ]
    assert lines == [" ".join(cards) for cards in plays]
    assert told.isascii() and told.count("Trick ") == len(game.tricks)
    assert "the opponents have 295 points against 160" in told
    swaps = [move for move in game.moves if move.phase == "swap" and move.text != "pass"]
    assert swaps and all(f"seat {move.seat} with {move.text}" in str(game) for move in swaps)


def indexes_in(picture, cards, view):
    """How many of the cards have their whole index in the picture."""
    pixels, found = np.array(picture), 0
    for name in set(cards):
        index = np.array(sprites.card(name, view.suit_of(name) == "trump"))[
            4:-4, 3 : sprites.INDEX_WIDTH, :3
        ]
        windows = np.lib.stride_tricks.sliding_window_view(pixels, index.shape)[:, :, 0]
        y, x = np.unravel_index(index.sum(2).argmin(), index.shape[:2])
        near = np.argwhere((windows[:, :, y, x] == index[y, x]).all(-1))
        found += min(
            cards.count(name), sum((windows[row, column] == index).all() for row, column in near)
        )
    return found


def test_no_index_is_covered_in_a_hand_of_41_or_a_throw_of_20():
    burying = Game(1, dealer=0)
    while burying.phase != "bury":
        burying.play("pass")
    hands = [
        suit + "".join(rank * 4 for rank in ranks) for suit in "HCD" for ranks in ("AKQJ9", "76543")
    ]
    thrown = Game.from_position(hands, trump="S")
    thrown.play("HAAAAKKKKQQQQJJJJ9999")
    for game, seat, cards in (
        (burying, 0, burying.hand(0)),
        (thrown, 1, thrown.view(1).trick[0].cards),
    ):
        assert indexes_in(game.picture(seat), cards, game.view(0)) == len(cards) >= 20


def test_every_environment_gives_pictures():
    table, batch = env(render_mode="rgb_array"), BatchEnv(2, render_mode="rgb_array")
    one = gymnasium.make(SINGLE_SEAT_ID, render_mode="rgb_array")
    many = gymnasium.make_vec(SINGLE_SEAT_ID, 2, render_mode="rgb_array")
    for each in (table, batch, one, many):
        each.reset(seed=1)
    for frame in (table.render(), batch.render(1), one.render(), many.render()[1]):
        assert (frame.shape, frame.dtype) == ((608, 1024, 3), np.uint8) and frame.std() > 10
    assert np.array_equal(one.render(), many.render()[0])
    assert Image.open(io.BytesIO(Game(1)._repr_png_())).size == (1024, 608)


def test_gymnasium_records_a_video(tmp_path):
    table = gymnasium.wrappers.RecordVideo(
        gymnasium.make(SINGLE_SEAT_ID, render_mode="rgb_array"), tmp_path / "videos"
    )
    seen, _ = table.reset(seed=0)
    for _ in range(5):
        seen, *_ = table.step(seen["action_mask"].argmax())
    table.close()
    [video] = tmp_path.glob("videos/*.mp4")
    assert video.stat().st_size > 10_000


def test_the_command_prints_and_animates_a_record(tmp_path):
    game, record = Game.load(RECORD), json.loads(RECORD.read_bytes())
    (tmp_path / "deal.json").write_text(
        json.dumps(record | {"notes": {"players": ["\x1b[2J"] * 6}})
    )
    printed = run_python("-m", "shengji_env", "deal.json", "--seat", 2, cwd=tmp_path).stdout
    assert game.transcript(2) in printed and "\x1b" not in printed
    assert (
        run_python("-m", "shengji_env", "deal.json", "--gif", "deal.gif", cwd=tmp_path).returncode
        == 0
    )
    with Image.open(tmp_path / "deal.gif") as animation:
        assert animation.n_frames == 1 + sum(move.text != "pass" for move in game.moves)
        animation.seek(animation.n_frames - 1)
        assert abs(np.array(animation.convert("RGB"), int) - np.array(game.picture())).mean() < 2


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--gif match.json", "exists"),
        ("--gif new.gif", "choose one with --deal"),
        ("--deal 3", "has 2"),
    ],
)
def test_a_mistake_gets_one_line(arguments, words, tmp_path):
    match = Match(1)
    finished(match.game)
    match.next_deal()
    match.save(tmp_path / "match.json")
    assert_one_line_error(
        run_python("-m", "shengji_env", "match.json", *arguments.split(), cwd=tmp_path), words
    )
