"""Fitting the belief network to the true cards and sides."""

import functools
import math

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from agents.beliefs.evidence import Evidence, evidence_in
from agents.beliefs.network import Operations, expected_cards, infer, weight_shapes
from shengji_env import OBSERVATION_SIZE, SEATS, block
from shengji_env.arrays import select

from ..optimizing.descent import Descent
from ..optimizing.ranks import Ranks
from .examples import Examples

WIDTH = 64
_MINIBATCH, _RATE = 256, 4e-3
_SIDE_WEIGHT, _TINY = 0.5, 1e-4


def _hear(cells: Tensor, of_place: Tensor, of_run: Tensor) -> Tensor:
    return (cells + of_place[:, :, None] + of_run[:, None]).clip(min=0)


def _evidence(examples: Examples) -> Evidence[Tensor]:
    return Evidence._make(map(torch.from_numpy, evidence_in(examples.states[:, :OBSERVATION_SIZE])))


def _loss(weights: dict[str, Tensor], examples: Examples) -> Tensor:
    """Poisson's for each card in each hidden place, and the cross-entropy of the sides."""
    states, evidence = examples.states, _evidence(examples)
    layers = {name: functools.partial(torch.matmul, other=each) for name, each in weights.items()}
    odds, side_logits = infer(Operations(layers, _hear, torch.exp), evidence)
    bottom = block(states, "true_bottom")[:, None]
    truth = torch.from_numpy(np.hstack([block(states, "hands"), bottom]))[:, 1:]
    expected = expected_cards(odds, evidence)[:, 1:]
    by_place = (expected - truth * (expected + _TINY).log()).sum(2)
    hidden = (evidence.room[:, 1 : SEATS + 1] > 0) & truth.any(2)  # the bottom may be undealt
    sides = torch.as_tensor(examples.dealer_side, dtype=torch.float32)
    of_sides = nn.functional.binary_cross_entropy_with_logits(side_logits, sides, reduction="sum")
    return ((by_place * hidden).sum() + _SIDE_WEIGHT * of_sides) / len(states)


def fit(
    examples: Examples, epochs: int, ranks: Ranks, random: np.random.Generator
) -> dict[str, Tensor]:
    shapes = weight_shapes(_evidence(select(examples, slice(1))), WIDTH)
    network = nn.ParameterList(
        torch.from_numpy(random.normal(0, 0.5 / math.sqrt(shape[0]), shape)).float()
        for shape in shapes.values()
    )
    weights, optimizer = dict(zip(shapes, network, strict=True)), Descent(network, "soap", ranks)
    order = np.concatenate([random.permutation(len(examples.deal)) for _ in range(epochs)])
    for start in tqdm(range(0, len(order), _MINIBATCH), "fitting", disable=None):
        loss = _loss(weights, select(examples, order[start : start + _MINIBATCH]))
        optimizer.step(loss, _RATE * (1 - start / len(order)))
    optimizer.check()
    return weights
