"""Agents that the actor can also play with no observation in between."""

from collections.abc import Callable

from shengji_env import Agent, BatchAgent, Positions
from shengji_env.arrays import Seats
from shengji_env.envs.contracts import plays_as

from ..actor import Actor, AgentPlayer, Player, Until


class ActorAgent(BatchAgent):
    player: Player

    def _play_until(self, positions: Positions, seats: Seats) -> Positions:
        return Actor([self.player]).play(positions, until=Until(seat=seats)).positions


def player_for(name: str, make: Callable[[], Agent]) -> Player:
    """Return the quickest way for the actor to play as the agents that `make` builds."""
    agent = make()
    if isinstance(agent, ActorAgent) and plays_as(agent, "player"):
        return agent.player
    return AgentPlayer(name, make)
