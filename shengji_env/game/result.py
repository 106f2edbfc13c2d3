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

    def has_won(self, seat: int) -> bool:
        return (seat in self.dealer_side) == self.dealer_won

    def levels_for(self, seat: int) -> int:
        """The levels that the seat's side gained, or minus those that the other side did."""
        return max(self.level_gains) * (1 if self.has_won(seat) else -1)
