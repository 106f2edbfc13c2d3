"""A match: deals until a seat passes the last level, or defends it."""

import copy

from ..arrays import JsonObject
from ..engine.matches import seed_of_deal
from ..files import PathLike
from ..seeds import seed_number
from .game import Game
from .records import Record, RecordError
from .rules import DEFAULT_RULES, Rules, RulesLike, as_rules


class Match:
    """`game` is the deal in progress; when it is over, call `next_deal` until there are `winners`.

    `opening` replaces the first deal, for a match that starts from a set deck or later levels.
    """

    def __init__(
        self,
        seed: int | None = None,
        rules: RulesLike = DEFAULT_RULES,
        *,
        opening: Game | None = None,
    ) -> None:
        self.seed = seed_number(seed)
        if opening is not None and as_rules(rules) not in (DEFAULT_RULES, opening.rules):
            raise ValueError("a match is played under its opening's rules: give them to that Game")
        self.games = [opening or Game.draw(self.deal_seed(0), level="2", dealer=None, rules=rules)]

    def deal_seed(self, number: int) -> int:
        """Below 2⁶², so never a seed that a `BatchEnv` draws for itself."""
        return seed_of_deal(self.seed, number)

    @property
    def game(self) -> Game:
        return self.games[-1]

    @property
    def rules(self) -> Rules:
        return self.game.rules

    @property
    def levels(self) -> list[str]:
        """With a finished deal's gains. A winner of the match shows the last level."""
        result = self.game.result
        return list(result.levels if result else self.game.view(0).levels)

    @property
    def winners(self) -> list[int]:
        """Empty until the match is over."""
        result = self.game.result
        return result.match_winners if result else []

    def next_deal(self) -> Game:
        result = self.game.result
        if result is None:
            raise ValueError("the deal in progress is not over")
        if self.winners:
            raise ValueError("the match is over")
        levels, dealer = self.levels, result.next_dealer
        seed = self.deal_seed(len(self.games))
        self.games.append(
            Game(seed, level=levels[dealer], dealer=dealer, levels=levels, rules=self.rules)
        )
        return self.game

    def copy(self) -> "Match":
        match = copy.copy(self)
        match.games = [game.copy() for game in self.games]
        return match

    def to_record(self, notes: JsonObject | None = None) -> Record:
        deals = [game.deal_record() for game in self.games]
        return Record(
            kind="match",
            rules=self.rules.to_dict(),
            seed=self.seed,
            notes=dict(notes or {}),
            deals=deals,
        )

    def save(self, path: PathLike, notes: JsonObject | None = None) -> None:
        self.to_record(notes).save(path)

    @classmethod
    def load(cls, path: PathLike) -> "Match":
        return cls.from_record(Record.load(path))

    @classmethod
    def from_record(cls, record: Record) -> "Match":
        """A record of one deal opens as a match that starts with that deal."""
        match = None
        for number, deal in enumerate(record.deals, 1):
            try:
                game = Game.from_deal_record(deal, record.rules)
                if match is None:
                    match = cls(record.seed, opening=game)
                    continue
                due = match.next_deal()
                if (game.dealer, game.view(0).levels) != (
                    due.dealer,
                    match.levels,
                ) or not deal.start:
                    raise ValueError("its dealer and levels do not follow from the deal before")
                if deal.start.dealer is None:
                    raise ValueError("only the opening deal has a contest for dealer")
                match.games[-1] = game
            except ValueError as error:
                raise RecordError(f"deal {number}, {error}") from None
        assert match is not None
        return match
