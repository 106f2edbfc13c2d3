"""One sitting at the table: a deal or a match, who plays it, and what can be done to it."""

import copy
import dataclasses
import time
from collections.abc import Mapping

from shengji_env import Game, IllegalMove, Match
from shengji_env.game.credits import UNNAMED_PERSON, Credits, Mover
from shengji_env.seeds import seed_number

from ..base import Refused
from . import choices, stages
from .bots import Bots
from .setup import Setup, stamped


@dataclasses.dataclass(eq=False)
class Sitting:
    """Change only a `draft`, so that other threads may read the sitting that it came from."""

    match: Match
    setup: Setup
    credits: Credits
    stage: int
    hinted: frozenset[int] = frozenset()  # seats that have had a hint for their next move

    @classmethod
    def begin(cls, match: Match, setup: Setup) -> "Sitting":
        return cls(match, setup, [[]], stages.opening(match.game))

    def draft(self) -> "Sitting":
        match = copy.copy(self.match)
        match.games = [*match.games[:-1], self.game.copy()]
        return dataclasses.replace(self, match=match, credits=[*map(list, self.credits)])

    def with_settings_of(self, other: "Sitting") -> "Sitting":
        """For a step that was worked out while someone changed a seat, or asked for a hint."""
        setup = other.setup.but(ended=self.setup.ended)
        return dataclasses.replace(self, setup=setup, hinted=self.hinted | other.hinted)

    @property
    def game(self) -> Game:
        return self.match.game

    @property
    def is_bidding(self) -> bool:
        return stages.is_open(self.game, self.stage)

    @property
    def is_timed(self) -> bool:
        """The cards run by the clock. Among people all bidding does: a wait would show who can bid."""
        is_running = stages.is_running(self.game, self.stage)
        return self.is_bidding and (is_running or len(self.setup.people) > 1)

    @property
    def bidders(self) -> list[int]:
        """The seats whose people are shown this timed step, whether or not they can bid in it."""
        return [*filter(self._decides, self.setup.people)] if self.is_timed and self.stage else []

    @property
    def phase_shown(self) -> str:
        return stages.view_at(self.game, self.stage, 0).phase

    @property
    def position(self) -> tuple[str, int, int, int]:
        return self.setup.id, len(self.match.games), self.game.moves_made, self.stage

    @property
    def waits(self) -> bool:
        """Whether only a person can move the table on."""
        if self.is_bidding:
            asked = not self.is_timed and stages.asks(self.game, self.stage)
            return asked and self._decides(self.game.seat)
        return self.game.phase == "over" or self._decides(self.game.seat)

    @property
    def has_next_deal(self) -> bool:
        return self.game.phase == "over" and not self.setup.single_deal and not self.match.winners

    @property
    def open_games(self) -> list[Game]:
        """The deals that may be seen whole."""
        return [game for game in self.match.games if game.result]

    def decision(self, seat: int) -> Game | None:
        """The position in which this seat's person has a move to choose, if there is one."""
        if not self._decides(seat) or self.game.phase == "over":
            return None
        if self.is_timed:
            return stages.chance_of(seat, self.game, self.stage)
        return self.game if self.waits and self.game.seat == seat else None

    def play(self, seat: int, move: str) -> None:
        if self.is_timed or not self.decision(seat):
            raise Refused("not_your_turn")
        try:
            self._make(move, self._person_at(seat))
        except IllegalMove as error:
            raise choices.refusal(move, error) from None
        self.stop_alone(False)

    def stop_alone(self, stopped: bool) -> None:
        """A lone player stops the cards to think, and goes on by moving."""
        if not self.setup.shared:
            self.setup = self.setup.but(paused=stopped)

    def advance(self, bots: Bots, offers: Mapping[int, str]) -> None:
        """One step that everyone can see. `offers` are the people's bids in a timed stage."""
        if self.is_bidding:
            self._close_stage(bots, offers)
        else:
            self._make(*self._automatic_move(bots, offers))
        # Passes are private, so no step is ever spent on one.
        while not self.is_timed and not self.waits and stages.asks(self.game, self.stage):
            move, mover = self._automatic_move(bots, offers)
            if move != "pass":
                break
            self._make(move, mover)

    def move_to_take_back(self, seat: int) -> int | None:
        """Among people, a pass stays private, and a finished deal has shown every hand."""
        if self.setup.shared and self.game.result:
            return None
        own = [
            number
            for number, move in enumerate(self.game.moves)
            if move.seat == seat and not (self.setup.shared and move.text == "pass")
        ]
        return own[-1] if own else None

    def take_back(self, seat: int) -> None:
        if (number := self.move_to_take_back(seat)) is None:
            raise Refused("nothing_to_take_back")
        had_hint = self.credits[-1][number].kind == "hint"
        if self.game.result:
            self.begin_another_try()
        self._rewind(number)
        self.stage, self.hinted = stages.reached(self.game), frozenset([seat] * had_hint)
        self.set_autoplay(seat, False)
        self.stop_alone(self.is_timed)

    def replay(self, deal: int) -> None:
        """Drop the deals after that one, which counts from 0, and start it again."""
        if self.setup.shared:
            raise Refused("no_shared_replay")
        if deal >= len(self.credits):
            raise Refused("not_now")
        del self.match.games[deal + 1 :], self.credits[deal + 1 :]
        self.begin_another_try()
        self._rewind(0)
        self.stage, self.hinted = stages.opening(self.game), frozenset()
        self.setup = self.setup.but(autoplay=[], paused=False)

    def side_game(self, deal: int, move: int, seat: int, replacing: "Sitting | None") -> "Sitting":
        """Return that deal just before that move, for the host alone to try out in that seat."""
        if move >= self.match.games[deal].moves_made:
            raise Refused("not_now")
        game, returns_to = self.match.games[deal].rewound(move), ""
        if replacing:
            back = replacing.setup.returns_to
            returns_to = replacing.setup.id if back is None else back
        setup = Setup(
            opponents=self.setup.opponents,
            bots=self.setup.bots,
            seat=seat,
            single_deal=True,
            foreknown=[0],
            returns_to=returns_to,
        )
        sitting = Sitting(Match(opening=game), setup, [self.credits[deal][:move]], 0)
        sitting.stage = stages.reached(game)
        sitting.stop_alone(sitting.is_timed)
        return sitting

    def taken_up(self, seat: int) -> "Sitting":
        """Return a record from a file as the host's own. None of its finished deals was played here."""
        sitting = self.draft()
        sitting.setup = self.setup.but(seat=seat, ended=[None] * len(self.open_games))
        sitting.setup.check_seats(self.match.rules.seats)
        return sitting

    def play_on(self, shown: int) -> None:
        """Go on with a match of its own. If nothing is left to play, start the `shown` deal again."""
        if self.has_next_deal:
            self.setup = self.setup.but(id=stamped("match"))
            self.next_deal()
        elif self.game.result:
            self.replay(shown)
        else:
            self.begin_another_try()

    def begin_another_try(self) -> None:
        """Go on as a match of its own. The try so far stays saved, and only that one can count."""
        deal = len(self.credits) - 1
        foreknown = [*(each for each in self.setup.foreknown if each < deal), deal]
        self.setup = self.setup.but(id=stamped("match"), started=time.time(), foreknown=foreknown)

    def next_deal(self) -> None:
        if not self.has_next_deal:
            raise Refused("not_now")
        self.match.seed = seed_number(None)  # so that an exported deal says nothing of the next
        self.match.next_deal()
        self.credits.append([])
        self.stage = 0

    def set_autoplay(self, seat: int, on: bool) -> None:
        others = [each for each in self.setup.autoplay if each != seat]
        self.setup = self.setup.but(autoplay=others + [seat] * on)

    def _rewind(self, moves: int) -> None:
        self.match.games[-1] = self.game.rewound(moves)
        del self.credits[-1][moves:]
        self.setup = self.setup.but(ended=self.setup.ended[: len(self.credits) - 1])

    def _decides(self, seat: int) -> bool:
        return seat in self.setup.people and seat not in self.setup.autoplay

    def _close_stage(self, bots: Bots, offers: Mapping[int, str]) -> None:
        """Ask the seats in the engine's order, as far as the first bid."""
        while stages.asks(self.game, self.stage):
            if self.waits:
                return
            move, mover = self._automatic_move(bots, offers)
            self._make(move, mover)
            if move != "pass":
                return
        self.stage = stages.following(self.game, self.stage)

    def _automatic_move(self, bots: Bots, offers: Mapping[int, str]) -> tuple[str, Mover]:
        seat, setup = self.game.seat, self.setup
        if seat in setup.people and seat not in setup.autoplay:
            return offers.get(seat, "pass"), self._person_at(seat)
        stands_in = seat in setup.people
        bot = (
            bots.advisor if stands_in and not setup.shared else bots.playing_for(setup.bot_at(seat))
        ).at(self.game.rules)
        return bot.move(self.game), bot.credit(stands_in)

    def _person_at(self, seat: int) -> Mover:
        name = self.setup.people[seat].name or UNNAMED_PERSON
        return Mover(name=name, kind="hint" if seat in self.hinted else "person")

    def _make(self, move: str, mover: Mover) -> None:
        seat = self.game.seat
        self.game.play(move)
        self.credits[-1].append(mover)
        self.hinted -= {seat}
        made = self.game.moves[-1]
        swapped = made.phase == "swap" and made.text != "pass"
        if swapped or (made.phase == "bury" and not self.game.rules.swaps):
            self.stage += 1
        if self.game.result:
            unknown = [None] * (len(self.credits) - 1 - len(self.setup.ended))
            self.setup = self.setup.but(ended=[*self.setup.ended, *unknown, time.time()])
