"""Advise on a real game, from one seat's record: the best moves, and where the hidden cards may be.

  python -m agents.advise my-seat.txt

docs/research.md says how to write such a record.
"""

import json
from pathlib import Path

import numpy as np

from shengji_env import (
    CARD_NAMES,
    RecordError,
    SeatRecord,
    View,
    assumptions_in,
    cli,
    observation_in,
    slot_actions,
)
from shengji_env.arrays import Floats, JsonObject, Seen
from shengji_env.envs.contracts import abilities_of
from shengji_env.envs.playing import finish_move

from .beliefs import load_beliefs
from .players.model import ModelAgent
from .players.search.advice import best_moves
from .players.search.player import SearchAgent
from .registry import load

_CARDS_SHOWN = 6
_PICKS_PER_CARD = 4


def _holding(view: View, expected: Floats, names: list[str]) -> JsonObject:
    cards = {
        name: float(copies) for name, copies in zip(names, expected, strict=True) if copies > 0
    }
    suits: dict[str, float] = {}
    for name in names:
        suits[view.suit_of(name)] = suits.get(view.suit_of(name), 0) + cards.get(name, 0)
    return {"suits": suits, "cards": cards}


def advice_for(seen: Seen, player: str, count: int = 3) -> JsonObject:
    """`seen` is the observation of a seat that is to move, with its history."""
    view, agent, beliefs = View.from_observation(seen), load(player), load_beliefs()
    model = agent.base if isinstance(agent, SearchAgent) else agent
    if not isinstance(model, ModelAgent):
        raise ValueError(
            f"advice needs a model, such as pretrained or pretrained+search, not {player}"
        )
    if not view.legal_actions:
        raise ValueError(
            "the deal is over" if view.phase == "over" else f"it is not seat {view.seat}'s turn"
        )
    if not len(guesses := beliefs.sample_positions(seen, 1)):
        raise ValueError("no deal was found that fits this record: is a play mistyped?")
    game = guesses.game(0)  # a move depends on nothing that is guessed
    moves = [{"move": x.move, "probability": x.probability} for x in best_moves(model, game, count)]
    if agent is not model:
        finish_move(game, lambda now: agent.act(now.observe(now.seat, abilities_of(agent).history)))
    reading, seats = beliefs.read(seen), view.rules.seats
    slots = slot_actions(seen["observation"])[:-1:_PICKS_PER_CARD] // _PICKS_PER_CARD
    names = [CARD_NAMES[card] for card in slots]
    others = {
        (view.seat + place) % seats: {"dealer_side": float(reading.dealer_side[place])}
        | _holding(view, reading.cards[place], names)
        for place in range(1, seats)
    }
    return {
        "seat": view.seat,
        "moves": moves,
        "search": game.last_move.text if agent is not model else None,
        "seats": dict(sorted(others.items())),
        "bottom": _holding(view, reading.cards[-1], names),
    }


def _holding_text(view: View, holding: JsonObject) -> str:
    def interest(card: str) -> float:
        return holding["cards"][card] * np.exp2(view.strength_of(card) / 4)

    suits = ", ".join(f"{suit} {length:.1f}" for suit, length in holding["suits"].items())
    cards = sorted(holding["cards"], key=interest, reverse=True)[:_CARDS_SHOWN]
    return f"{suits}; " + ", ".join(f"{card} {holding['cards'][card]:.2f}" for card in cards)


def advice_text(view: View, advice: JsonObject) -> str:
    lines = [str(view), *(f"Assumed: {each}" for each in advice.get("assumed", ()))]
    lines += ["", "Best moves, with the model's chance of making each:"]
    lines += [f"  {each['probability']:4.0%}  {each['move']}" for each in advice["moves"]]
    lines += [f"Search would play {advice['search']}."] if advice["search"] else []
    lines += ["", "Expected cards in each suit; and copies of the high cards that are likeliest:"]
    for seat, holding in advice["seats"].items():
        side = f"{holding['dealer_side']:.0%} on the dealer's side"
        lines.append(f"  seat {seat}, {side}: {_holding_text(view, holding)}")
    if view.bottom is None and advice["bottom"]["cards"]:
        lines.append(f"  the bottom: {_holding_text(view, advice['bottom'])}")
    return "\n".join(lines)


def main() -> None:
    parser = cli.Parser("agents.advise", __doc__)
    parser.add_argument("file", type=Path, metavar="FILE", help="a seat's record")
    parser.add_argument(
        "--player", default="pretrained", help="a model, or MODEL+search (default: pretrained)"
    )
    parser.add_number("--moves", 3, "to list")
    parser.add_argument(
        "--json", action="store_true", help="with the expected copies of every card"
    )
    options = parser.parse_args()
    record = SeatRecord.load(options.file)
    try:
        seen = observation_in(record, history=True)
    except RecordError as error:
        raise RecordError(f"{options.file}: {error}") from None
    advice = advice_for(seen, options.player, options.moves) | {"assumed": assumptions_in(record)}
    print(
        json.dumps(advice, indent=1)
        if options.json
        else advice_text(View.from_observation(seen), advice)
    )


if __name__ == "__main__":
    cli.run(main)
