"""How a deal ended."""

import dataclasses


@dataclasses.dataclass(frozen=True)
class Result:
    opponent_points: int
    dealer_side: list[int]
    dealer_won: bool
    level_gains: list[int]
    next_dealer: int
    rewards: list[float]
    points: list[int]  # by seat, the bottom's included
    multiplier: int
    match_winners: list[int]  # the seats that win the match with this deal
    levels: list[str]  # by seat, with the gains, and at most the last level
