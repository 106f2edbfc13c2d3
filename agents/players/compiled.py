"""Agents that the actor can also play with no observation in between."""

from collections.abc import Callable

from shengji_env import Agent, BatchAgent
from shengji_env.envs.contracts import plays_as

from ..actor import AgentPlayer, Player


class ActorAgent(BatchAgent):
    player: Player


def player_for(name: str, make: Callable[[], Agent]) -> Player:
    """Return the quickest way for the actor to play as the agents that `make` builds."""
    agent = make()
    if isinstance(agent, ActorAgent) and plays_as(agent, "player"):
        return agent.player
    return AgentPlayer(name, make)
