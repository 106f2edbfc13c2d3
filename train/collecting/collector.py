"""The collector: it seats the players, has the actor play an update's deals, and keeps the samples."""

import dataclasses
from collections.abc import Sequence

import numpy as np
from torch import nn

from agents.actor import Actor, AgentPlayer, Keep, NetworkPlayer, Player
from agents.actor.buffers import Buffers
from agents.models.playable import Header
from agents.networks import FeatureCritic
from agents.networks.inputs import Needs
from agents.networks.network import Network
from agents.neural.built_in import BuiltIn
from agents.neural.trainable import Model, network_of
from agents.neural.user_networks import UserPolicy
from shengji_env import SEATS, Positions, Rules
from shengji_env.arrays import Floats, Records, Seating, Seeds

from .. import tuning
from ..config import Config, Settings
from ..optimizing.ranks import Ranks
from ..settings import as_settings, check_flags, make_config
from .dealing import dealt, drawn_rules, rules_in_turn
from .estimates import estimate
from .experience import Experience, Rollout
from .forks import RECALLS_A_DEAL, value_forks
from .matches import Matches
from .opponents import Opponents, seat_draws, seating_for, seeded_maker
from .payoffs import Payoffs
from .samples import Keeper, Kept, scores_actions_alone
from .starts import drawn_starts, endgames

_SETTINGS = """seed rules mixed_rules episode endgame starts phases stand_in reward
opponents opponent_weights mixed_share learner_seats deals threads"""


class Collector:
    """Each update plays whole deals. So none is ever half played, and a run can stop between two."""

    def __init__(
        self,
        config: Config,
        model: Model,
        ema_model: Model,
        ranks: Ranks,
        keeps_states: bool = False,
    ) -> None:
        self._config, self._model, self._ema_model = config, model, ema_model
        self._threads, self._collected = ranks.threads, 0
        self.tables, self.played = config.tables, set[Rules]()
        self._own_deals = ranks.share(config.deals)
        self.opponents = Opponents(config, ema_model)
        self.matches = Matches(config.deals, ranks) if config.episode == "match" else None
        wants_labels = getattr(model.policy, "wants_labels", False)
        self._keeper = Keeper(model.needs, wants_labels, keeps_states, config.forks)

    @classmethod
    def of(cls, network: nn.Module, **settings: object) -> "Collector":
        """Return one for a loop of your own. The network is any that `--network` takes.

        Unless the settings say otherwise, it has every seat, and the reward is the game's own.
        """
        if unknown := settings.keys() - _SETTINGS.split():
            known = ", ".join(_SETTINGS.split())
            raise ValueError(f"a collector has no setting {min(unknown)}: choose from {known}")
        plain: Settings = {"reward": "exact", "forks": 0.0}
        if settings.keys().isdisjoint({"opponents", "opponent_weights"}):
            plain["mixed_share"] = 0.0
        config, ranks = make_config(plain | as_settings(settings)), Ranks()
        check_flags(config, settings)
        ranks.threads = config.threads or 1
        policy = UserPolicy({"factory": type(network).__name__}, network)
        model = Model(policy, BuiltIn(FeatureCritic(2)), Header(rules=config.rules))
        return cls(config, model, model, ranks, keeps_states=True)

    def collect(self) -> Experience:
        """Play the next deals with the network as it is now, with no critic, and keep every pick."""
        random = np.random.default_rng([self._config.seed, self._collected])
        rollout = self.play(self._config.warm_start + self._collected, random, None)
        self._collected += 1
        estimates = estimate(
            rollout.samples.picks, rollout.rests, rollout.finals, None, self._config
        )
        return Experience(rollout, estimates, self._model, self._ema_model, random)

    def play(
        self,
        update: int,
        random: np.random.Generator,
        critic: Network | None,
        thins: bool = False,
        progress: float = 0.0,
    ) -> Rollout:
        """Let the policy sample its picks among the opponents, and try out the forks."""
        config, model = self._config, self._model
        policy = NetworkPlayer("the policy", network_of(model.policy), model.header, 1.0)
        policy.stand_ins = self.opponents.stand_ins
        if config.forks:  # they tell rival picks apart by their features
            policy.needs |= Needs.FEATURES
        players = [policy, *self.opponents.players(update, random)]
        draws = seat_draws(len(self._own_deals), random)
        actor = Actor(players, self._threads, RECALLS_A_DEAL * bool(config.forks), len(draws))
        draws = self.matches.seat_draws(draws) if self.matches else draws
        tables = self._tables_for(update, draws)
        seating = seating_for(config, draws, tables["seats"])
        # A network's own losses can learn even from a certain pick, and may read any of its actions.
        prunes = thins and not self._keeper.wants_labels and scores_actions_alone(model.policy)
        keeper = dataclasses.replace(self._keeper, thins=thins, prunes=prunes)
        payoffs = Payoffs(config, model.header.reward_unit, critic)
        rollout, kept = self._played(
            actor, tables, seating, keeper.of_policy, payoffs, random, progress
        )
        if config.forks:
            value_forks(kept, actor, seating, payoffs, random)
        return rollout

    def watch_teacher(
        self, update: int, random: np.random.Generator, critic: Network, progress: float = 0.0
    ) -> Rollout:
        """Let the teacher play all the seats. If it scores its actions, it samples by those scores."""
        config, deals = self._config, tuning.WARM_START_DEALS * len(self._own_deals)
        make = seeded_maker(self.opponents.recipe(config.imitated), random)
        teacher = AgentPlayer(config.imitated, make, wants_scores=True)
        teacher.temperature = tuning.TEACHER_TEMPERATURE
        teacher.needs |= self._model.needs & (Needs.HISTORY | Needs.STATES)
        payoffs = Payoffs(config, self._model.header.reward_unit, critic)
        actor, seating = Actor([teacher], self._threads), np.zeros((deals, SEATS), np.int64)
        draws = seat_draws(len(self._own_deals), random.spawn(1)[0])
        draws = self.matches.seat_draws(draws) if self.matches else draws
        tables = np.resize(self._tables_for(update, draws), deals)
        rollout, _ = self._played(
            actor, tables, seating, self._keeper.of_teacher, payoffs, random, progress
        )
        # The policy will play as the teacher does, so the critic learns these results for both.
        is_told_bots = random.random(deals) < tuning.WARM_START_BOT_DEALS
        deal_of_each = rollout.rests.records["deal"]
        rollout.rests.inputs.bot_seats[:] = (is_told_bots[:, None] & rollout.ends.seated)[
            deal_of_each
        ]
        return rollout

    def _played(
        self,
        actor: Actor,
        tables: Records,
        seating: Seating,
        keep: Keep[Kept],
        payoffs: Payoffs,
        random: np.random.Generator,
        progress: float,
    ) -> tuple[Rollout, Kept]:
        self.played.update(map(Rules.decode, np.unique(tables["code"], axis=0)))
        deals, picks, onward = random.integers(2**63, size=(3, len(seating)))
        starts, needs = (
            self._starts(deals, tables, actor.players, progress),
            self._model.critic.needs,
        )
        ends, rests, kept = actor.play(starts, seating, picks, critic_needs=needs, keep=keep)
        if kept is None:  # in a tiny update, the policy may never have a choice
            nothing = Buffers(actor.players[0].needs, 1, ends.history_rows).taken()
            kept = keep(nothing, np.empty(0, np.float32), ends)
        if self.matches:
            self.matches.advance(ends)
        bots = seating != 0
        return Rollout(kept.samples, rests, ends, bots, *payoffs.of(ends, bots, onward)), kept

    def _tables_for(self, update: int, draws: Floats) -> Records:
        """Return each deal's rules. The run's deals take the tables in turn, over all its updates.

        A match must keep its table, so it has one drawn by the numbers that seat it.
        """
        if self.matches:
            return drawn_rules(self.tables, draws[:, 0])
        first = update * self._config.deals + self._own_deals.start
        return rules_in_turn(self.tables, len(draws), first)

    def _starts(
        self, seeds: Seeds, tables: Records, players: Sequence[Player], progress: float
    ) -> Positions:
        config = self._config
        logged = any(each & Needs.LOGS for each in (self._model.needs, *(x.needs for x in players)))
        if config.starts:
            drawn = drawn_starts(config.starts, self.tables, seeds, tables, progress)
            if logged and drawn.logs is None:
                raise ValueError(f"a network wants the history, which {config.starts} leaves out")
            return drawn if logged else Positions(drawn.states)
        standing = self.matches.standing(len(seeds)) if self.matches else None
        starts = dealt(seeds, tables, standing, logged)
        return endgames(starts, config.endgame) if config.endgame else starts
