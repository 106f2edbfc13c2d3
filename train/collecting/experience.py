"""An update's experience, and the minibatches that a loss is given."""

import functools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from agents.actor import Rests
from agents.actor.rests import places_from
from agents.networks.inputs import Needs, PolicyInputs
from agents.neural import FeatureTensors, Labels
from agents.neural.running import as_tensors
from agents.neural.trainable import Model
from agents.neural.user_networks import UserPolicy
from shengji_env import ACTIONS, Positions
from shengji_env.arrays import Flags, Floats, Rewards, Rows

from .estimates import Estimates
from .memories import memories_at, shuffled_by_seat
from .samples import HALVED, Samples

_LEFT_OUT = -1e9  # a logit with no probability, but finite, so that 0 × it is not NaN
_PICK_COLUMNS = "deal seat order action old_log_prob weight fork_weight is_follow is_call in_play"


class Rollout(NamedTuple):
    """An update's deals, as they were played."""

    samples: Samples
    rests: Rests
    ends: Positions
    bot_seats: Flags
    rewards: Rewards  # by seat, as the run's `reward` pays
    finals: Floats  # the same in the critic's unit, with the rest of each match


class Minibatch:
    """N picks, on the training device. A loss takes one, and returns a loss for each pick."""

    deal: Tensor
    seat: Tensor
    order: Tensor  # among its deal's picks that were not forced
    action: Tensor
    old_log_prob: Tensor  # of the action, when it was sampled
    advantages: Tensor
    returns: Tensor  # what the deal was worth to the seat in the end
    values: Tensor  # what the critic had expected of that
    weight: Tensor  # it makes up for the picks like this one that were not kept
    fork_weight: Tensor
    is_follow: Tensor
    is_call: Tensor
    in_play: Tensor

    def __init__(
        self, experience: "Experience", picks: Tensor, entries: Tensor, rows: Tensor, chosen: Rows
    ) -> None:
        """`chosen` are the `picks` again, off the device."""
        self._chosen = chosen
        self._experience, self._picks, self._entries = experience, picks, entries
        self.progress = experience.progress  # the share of the run that is done
        self.logged: dict[str, Tensor] = {}
        for name, column in experience.columns.items():
            setattr(self, name, column.index_select(0, picks))
        places = PolicyInputs(None, entries, entries, picks, picks, picks, None, picks, picks)
        inputs = PolicyInputs[Tensor]._make(
            None if each is None else each.index_select(0, at)
            for each, at in zip(experience.inputs, places, strict=True)
        )
        if inputs.action is not None:
            inputs = inputs._replace(**{name: getattr(inputs, name).float() for name in HALVED})
        self._cells = rows * ACTIONS + inputs.actions
        masks = None if inputs.observations is None else self.mask
        self.inputs: PolicyInputs[Tensor] = inputs._replace(rows=rows, masks=masks)

    @functools.cached_property
    def mask(self) -> Tensor:
        """[N, 217]: the actions that are scored."""
        return self._spread(torch.ones_like(self._cells, dtype=torch.bool), False)

    @functools.cached_property
    def _outputs(self) -> tuple[Tensor, object]:
        return self._experience.model(self._inputs_for(self._experience.model))

    @functools.cached_property
    def logits(self) -> Tensor:
        """[N, 217]: the policy's, as it is now, and very low outside the mask."""
        return self._spread(self._outputs[0], _LEFT_OUT)

    @property
    def predictions(self) -> object:
        """Whatever else a user's network returned."""
        return self._outputs[1]

    @functools.cached_property
    def _listed_log_probs(self) -> Tensor:
        return self._log_softmax(self._outputs[0])

    @functools.cached_property
    def log_probs(self) -> Tensor:
        """[N, 217]: the log-softmax of the logits."""
        return self._spread(self._listed_log_probs, _LEFT_OUT)

    @functools.cached_property
    def log_prob(self) -> Tensor:
        """The log-probability of the action."""
        is_taken = self.inputs.actions == self.action.index_select(0, self.inputs.rows)
        return self._sums(torch.where(is_taken, self._listed_log_probs, 0))

    @functools.cached_property
    def entropy(self) -> Tensor:
        return -self._sums(self._listed_log_probs.exp() * self._listed_log_probs)

    @functools.cached_property
    def reference_log_probs(self) -> Tensor:
        """[N, 217]: of the running average of the policy, with no gradient."""
        with torch.no_grad():
            logits, _ = self._experience.reference(self._inputs_for(self._experience.reference))
        return self._spread(self._log_softmax(logits), _LEFT_OUT)

    def before_play(self) -> "Minibatch":
        """Return its first picks, which are those that are not in the play."""
        own = self._experience.rollout.samples.picks
        early = self._chosen[~own["in_play"][self._chosen]]
        picks, options = slice(len(early)), slice(own["options"][early].sum())
        places = self._picks[picks], self._entries[options], self.inputs.rows[options]
        return Minibatch(self._experience, *places, early)

    @functools.cached_property
    def targets(self) -> Tensor:
        """[N, 217]: the teacher's logits, or the forks' values. NaN where there are none."""
        return self._spread(self._experience.targets.index_select(0, self._entries), math.nan)

    @property
    def labels(self) -> Labels:
        """What only training knows. It is kept only for a network that has `losses`."""
        return Labels._make(each.index_select(0, self._picks) for each in self._experience.labels)

    @property
    def features(self) -> FeatureTensors:
        """As the network was given them, to call it again, or another like it."""
        if self.inputs.action is None:
            raise ValueError("the features are kept only for a network that reads them")
        return FeatureTensors._make(getattr(self.inputs, name) for name in FeatureTensors._fields)

    @functools.cached_property
    def states(self) -> Tensor:
        """[N, 1990]: every hand before the pick, from the mover's seat."""
        if (states := self._experience.rollout.samples.states) is None:
            raise ValueError("only a Collector keeps the states: a run's own critic is --critic")
        return torch.as_tensor(states[self._chosen], device=self.weight.device).float()

    def log(self, name: str, values: Tensor) -> None:
        """Report the mean of a figure for each pick, as `losses/NAME`."""
        if values.shape != self.weight.shape:
            raise ValueError(f"log takes a figure for each pick, not the shape {(*values.shape,)}")
        self.logged[name] = values.detach().float()

    def _inputs_for(self, model: Model) -> PolicyInputs[Tensor]:
        if not isinstance(model.policy, UserPolicy) or Needs.MEMORY not in model.needs:
            return self.inputs
        rollout = self._experience.rollout
        picks = rollout.samples.picks.take(self._chosen)
        return self.inputs._replace(memory=memories_at(picks, rollout.ends, model.policy))

    def _sums(self, listed: Tensor) -> Tensor:
        """Add up each pick's actions. Working on their list is quicker than on a mostly empty table."""
        return torch.zeros_like(self.weight).index_add_(0, self.inputs.rows, listed)

    def _log_softmax(self, listed: Tensor) -> Tensor:
        rows, peaks = self.inputs.rows, torch.full_like(self.weight, _LEFT_OUT)
        listed = listed.clamp(min=_LEFT_OUT)
        shifted = listed - peaks.scatter_reduce_(0, rows, listed.detach(), "amax")[rows]
        return shifted - self._sums(shifted.exp()).log().index_select(0, rows)

    def _spread(self, values: Tensor, rest: float) -> Tensor:
        table = values.new_full((len(self._picks) * ACTIONS,), rest)
        return table.index_copy_(0, self._cells, values).view(-1, ACTIONS)


class Experience:
    """The samples go to the model's device once, and no minibatch needs a transfer of its own."""

    def __init__(
        self,
        rollout: Rollout,
        estimates: Estimates,
        model: Model,
        reference: Model,
        random: np.random.Generator,
        progress: float = 0.0,
    ) -> None:
        self.rollout, self.model, self.reference = rollout, model, reference
        self._random, self.progress = random, progress
        self._device = device = next(model.parameters()).device
        picks, inputs, targets, hidden, _ = rollout.samples
        columns = {name: picks[name].copy() for name in _PICK_COLUMNS.split()}
        for name in ("advantages", "returns", "values"):
            columns[name] = getattr(estimates, name).astype(np.float32)
        self.columns = {
            name: torch.as_tensor(each, device=device) for name, each in columns.items()
        }
        self.inputs = as_tensors(inputs, device)
        self.targets = torch.as_tensor(targets, device=device)
        if hidden is not None:
            where = (
                picks["deal"][:, None],
                places_from(picks["seat"], rollout.ends.table_seats[picks["deal"]]),
            )
            sides = rollout.ends.states["table"]["dealer_side"][where]
            labels = hidden[:, :-1], hidden[:, -1], sides, rollout.rewards[where]
            self.labels = as_tensors(Labels._make(labels), device)

    def __len__(self) -> int:
        return len(self.rollout.samples.picks)

    def minibatches(self, size: float = 1024, at_least: int = 1) -> Iterator[Minibatch]:
        """Go once through the picks, in a new order, and in parts of at most `size`."""
        options, in_play = (self.rollout.samples.picks[name] for name in ("options", "in_play"))
        indices = []
        starts, count = options.cumsum() - options, max(at_least, math.ceil(len(self) / size))
        for drawn in np.array_split(self._shuffled(), count):
            picks = drawn[in_play[drawn].argsort(kind="stable")]  # for `before_play`
            counts = options[picks]
            rows = np.arange(len(picks)).repeat(counts)
            entries = np.arange(len(rows)) + (starts[picks] - (counts.cumsum() - counts))[rows]
            indices += [picks, entries, rows]
        whole = torch.as_tensor(np.concatenate(indices), device=self._device)
        sent = whole.split([*map(len, indices)])
        for part in range(min(count, len(self))):
            own, its_entries, its_rows = sent[3 * part : 3 * part + 3]
            yield Minibatch(self, own, its_entries, its_rows, indices[3 * part])

    def _shuffled(self) -> Rows:
        if Needs.MEMORY in self.model.needs:
            return shuffled_by_seat(self.rollout.samples.picks, self._random)
        return self._random.permutation(len(self))
