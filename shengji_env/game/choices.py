"""Which cards are in some legal move, and whether there is only one. It is read off the mask."""

from ..observation import block
from .actions import split_action
from .game import Game


def _after(game: Game, action: int) -> Game:
    after = game.copy()
    after.step(action)
    return after


def _extreme_move(game: Game, end: int) -> str:
    """Finish the move with always the first (0) or the last (-1) legal pick."""
    game, moves = game.copy(), game.moves_made
    while game.moves_made == moves:
        game.step(game.legal_actions()[end])
    return game.last_move.text


def playable_and_forced(game: Game) -> tuple[list[str], list[str] | None]:
    """The cards that are in some legal play or bury; and the move, if there is only one."""
    seat, moves, view = game.seat, game.moves_made, game.view(game.seat)
    if not view.trick:
        return sorted(set(view.hand)), view.hand if len(view.hand) == 1 else None
    playable: set[str] = set()
    extremes: set[str] = set()
    waiting, seen = [game], set()
    while waiting:
        now = waiting.pop()
        if now.moves_made > moves:
            extremes.add(now.last_move.text)
            continue
        observation = now.observe(seat)["observation"]
        if observation.tobytes() in seen:
            continue
        seen.add(observation.tobytes())
        playable |= {split_action(action)[0] for action in now.legal_actions()}
        # In the fill, a pick never opens up new cards, and the two extremes differ if any moves do.
        # A trump bomb may be an exception to that, so the first pick is always tried out.
        if block(observation, "owed")[0] or (now is game and view.rules.free_trump_bombs):
            waiting += [_after(now, action) for action in now.legal_actions()]
        else:
            extremes |= {_extreme_move(now, 0), _extreme_move(now, -1)}
    return sorted(playable), extremes.pop().split() if len(extremes) == 1 else None


def is_forced(game: Game) -> bool:
    """Whether the seat to move has only one move."""
    return game.phase == "play" and playable_and_forced(game)[1] is not None
