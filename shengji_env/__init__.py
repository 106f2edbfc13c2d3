"""快乐升级: six-player, four-deck Shengji with bottom swaps and hidden friends, and smaller tables."""

import gymnasium
import pettingzoo

from .engine.constants import ACTIONS, PASS, SEATS
from .engine.history import EVENT_KINDS
from .engine.layout import OBSERVATION_SIZE, OBSERVATION_VERSION, STATE_SIZE
from .engine.scoring import MOST_STEPS, WINNING_POINTS
from .envs.aec import CLASSIC_ID, ENVIRONMENT_ID, env, raw_env
from .envs.agent import BatchAgent, RandomAgent
from .envs.batch_env import BatchEnv, Step
from .envs.contracts import Agent
from .envs.lineup import CALLER, AgentError, Lineup
from .envs.whole_moves import as_agent
from .game.actions import action_text, make_action, split_action
from .game.events import Event
from .game.game import Game
from .game.illegal import REASONS, IllegalMove
from .game.match import Match
from .game.notation import CARD_NAMES
from .game.positions import Positions
from .game.records import Record, RecordError
from .game.rules import Rules, RulesLike, as_rules
from .game.seat_observation import assumptions_in, observation_in
from .game.seat_record import SeatRecord
from .game.stream import public_events
from .game.view import View
from .observation import block, slot_actions
from .provenance import __version__

SINGLE_SEAT_ID, CLASSIC_SINGLE_SEAT_ID = "shengji/SingleSeat-v0", "shengji/ClassicSingleSeat-v0"

__all__ = [
    "ACTIONS",
    "CALLER",
    "CARD_NAMES",
    "CLASSIC_ID",
    "CLASSIC_SINGLE_SEAT_ID",
    "ENVIRONMENT_ID",
    "EVENT_KINDS",
    "MOST_STEPS",
    "OBSERVATION_SIZE",
    "OBSERVATION_VERSION",
    "PASS",
    "REASONS",
    "SEATS",
    "SINGLE_SEAT_ID",
    "STATE_SIZE",
    "WINNING_POINTS",
    "Agent",
    "AgentError",
    "BatchAgent",
    "BatchEnv",
    "Event",
    "Game",
    "IllegalMove",
    "Lineup",
    "Match",
    "Positions",
    "RandomAgent",
    "Record",
    "RecordError",
    "Rules",
    "RulesLike",
    "SeatRecord",
    "Step",
    "View",
    "__version__",
    "action_text",
    "as_agent",
    "as_rules",
    "assumptions_in",
    "block",
    "env",
    "make_action",
    "observation_in",
    "public_events",
    "raw_env",
    "slot_actions",
    "split_action",
]

for _table, _seat, _preset in (
    (ENVIRONMENT_ID, SINGLE_SEAT_ID, {}),
    (CLASSIC_ID, CLASSIC_SINGLE_SEAT_ID, {"rules": Rules.classic()}),
):
    pettingzoo.register("aec", _table, entry_point="shengji_env:env", kwargs=_preset)
    gymnasium.register(
        _seat,
        entry_point="shengji_env.envs.single_seat:SingleSeatEnv",
        vector_entry_point="shengji_env.envs.vector:SingleSeatVectorEnv",
        kwargs=_preset,
    )
