"""How finished deals came out, for the summary, the score sheet and the record."""

import dataclasses

from shengji_env import Game
from shengji_env.arrays import JsonObject
from shengji_env.game import credits
from shengji_env.game.notation import RANK_NAMES

from .bots import bot_name
from .sitting import Sitting


def climbs(game: Game) -> list[int]:
    """Return how far each seat's level rose. The last level can cut a deal's gain short."""
    before = game.view(0).levels
    after = game.result.levels if game.result else before
    return [
        RANK_NAMES.index(new) - RANK_NAMES.index(old)
        for old, new in zip(before, after, strict=True)
    ]


def levels_climbed(game: Game, seat: int) -> int:
    """Return a winner's own climb, or for a loser, minus the longest among the winners."""
    climbed = climbs(game)
    return climbed[seat] if game.result and game.result.has_won(seat) else -max(climbed)


def outcome(game: Game) -> JsonObject | None:
    """Describe a finished deal. Its `points` are from tricks alone: the bottom is shown apart."""
    if not (result := game.result):
        return None
    view = game.view(0)
    return dataclasses.asdict(result) | {
        "points": view.points,
        "level": view.level,
        "trump": view.trump,
        "dealer": view.dealer,
        "burier": view.burier,
        "fixed_teams": game.rules.teams == "fixed",
        "buried_calls": [call._asdict() for call in view.calls if call.gone < call.copy],
        "levels_before": view.levels,
        "levels_after": result.levels,
        "climbs": climbs(game),
        "bottom": game.bottom,
        "bottom_points": sum(map(view.points_of, game.bottom)),
        "last_winner": game.seat,
    }


def players(sitting: Sitting, deal: int, person: str) -> JsonObject:
    """Say who moved in each seat of that deal, and which seat was this person's."""
    movers = [
        [{"name": bot_name(each.name, each.model_sha256), "kind": each.kind} for each in moved]
        for moved in credits.by_seat([sitting.match.games[deal]], [sitting.credits[deal]])
    ]
    return {"own_seat": sitting.setup.seat_in(deal, person), "movers": movers}


def score_sheet(sitting: Sitting, person: str) -> JsonObject:
    """List the finished deals, each with the people who played it, whoever has their seats now."""
    deals = []
    for number, game in enumerate(sitting.open_games):
        movers = credits.by_seat([game], [sitting.credits[number]])
        people = [[by.name for by in moved if by.kind == "person"] for moved in movers]
        own = sitting.setup.seat_in(number, person)
        if sitting.setup.held and sum(at == own for at in sitting.setup.held[number].values()) > 1:
            own = None  # the seat changed hands, so its players go by their names
        for each in sitting.setup.people.values():  # a bot may have made all of their moves
            seat = sitting.setup.seat_in(number, each.person)
            if seat is not None and not any(by.kind == "person" for by in movers[seat]):
                people[seat].append(each.name or credits.UNNAMED_PERSON)
        deals.append({"outcome": outcome(game), "people": people, "own_seat": own})
    return {"deals": deals, "single": sitting.setup.single_deal}
