"""The numbers that were tuned but are not settings. A run records them with its result."""

import sys

from agents.actor.kernels.advancing import NOTED_BIDS

from .collecting.kernels import forks, keeping

# Samples of one deal share its result, so the warm start plays more deals and keeps less of each.
WARM_START_DEALS = 3  # times `deals`
WARM_START_MINIBATCH = 1 / 4  # of `minibatch`
WARM_START_PICKS, WARM_START_RESTS = 0.15, 0.5  # the shares that are learned from
WARM_START_BOT_DEALS = 0.5  # the share in which the critic is told that bots have the seats
TEACHER_TEMPERATURE = 0.5  # so that the policy also sees what follows a slip

HEURISTIC_TEMPERATURE = 0.2  # in mixed deals, so that the policy does not lean on its exact habits
BOT_SEATS = 2 / 3  # the share, in the mixed deals
KEPT_SNAPSHOTS, SNAPSHOT_UPDATES = 8, 10  # past selves, and the updates between two

CLIP = 0.2  # PPO's limit on the change in a probability
FOLLOW_LAMBDA = 0.3  # GAE's, for a follow: its effect is small and soon seen
RATE_DECAY, ENTROPY_DECAY = 0.98, 0.9  # the shares gone by the end of the run
AVERAGE_START, MOST_KEPT = 9, 0.99  # the average follows the last tenth of the updates, up to 100
LARGEST_GRADIENT = 1.0
WARM_UP_STEPS = 100  # full steps before SOAP's bases settle would spoil a trained model
BETAS = (0.9, 0.99)

CRITIC_LAMBDA = 0.6
CRITIC_RATE, CRITIC_MINIBATCH = 0.7, 3 / 8  # of the policy's
FITTED_BEFORE_PLAY = NOTED_BIDS  # the share of those rests that the critic learns from

# Their root mean square under the game's own reward, which the entropy bonus is tuned for.
USUAL_ADVANTAGE = 0.6
# A call decides much, so the usual bonus barely moves it, and a run could keep its teacher's habit.
ENTROPY_OF_CALLS = 5

FORK_LAMBDA = 0.6  # the share of a value that is left to the tricks after it
# Beside a pick of PPO. Each kind then adds about as much noise to a gradient.
FORK_FOLLOW_WEIGHT, FORK_LEAD_WEIGHT = 24.0, 8.0
# The bonus grows with what is at stake, so the policy stays in doubt where it could be badly wrong.
FORK_LEAST_ENTROPY, FORK_ENTROPY_PER_STAKE = 0.003, 0.15
KL_PENALTY = 0.05  # in reward, for each unit of KL divergence

# For a rough guess at who will win a match.
WINNERS_PER_MATCH, WORTH_OF_A_LEVEL = 1.4, 1.3


def recorded() -> dict[str, float | list[float]]:
    """Return these, and those that the kernels must keep in their own folder to be compiled in."""
    own = {name: value for name, value in vars(sys.modules[__name__]).items() if name.isupper()}
    constants = own | {
        name: getattr(each, name) for each in (keeping, forks) for name in each.TUNED
    }
    return {
        name.lower(): list(value) if isinstance(value, tuple) else value
        for name, value in constants.items()
    }
