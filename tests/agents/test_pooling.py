"""Threads that wait for a GPU's network share one call, and each gets its own answer."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from agents.actor.rests import resting_inputs
from agents.models.playable import PRETRAINED
from agents.networks.inputs import policy_inputs
from agents.neural.pooling import PooledNetwork
from agents.neural.running import TorchNetwork
from agents.neural.trainable import Model
from shengji_env import SEATS, Game, Positions


def inputs_for(part, needs, deals):
    positions = Positions.of(Game(seed=10 * deals + each) for each in range(deals))
    if part == "critic":
        return resting_inputs(positions.states, np.zeros((deals, SEATS), bool), needs)
    seen = positions.observe()
    return policy_inputs(needs, seen["observation"], seen["action_mask"])


def asked_at_once(module, questions):
    """Return the answers, and the calls made. The network's thread is busy until all have asked."""
    network, calls, all_asked = PooledNetwork(module), [], threading.Event()
    module.register_forward_pre_hook(lambda *_: calls.append(1), prepend=True)
    network._runner.submit(all_asked.wait, 60)
    with ThreadPoolExecutor(len(questions)) as pool:
        answers = [pool.submit(network, each) for each in questions]
        while network._waiting.qsize() < len(questions):
            time.sleep(0.001)
        all_asked.set()
    return answers, len(calls)


@pytest.mark.parametrize("part", ["policy", "critic"])
def test_one_call_answers_each_thread_as_if_it_had_asked_alone(part):
    module = getattr(Model.load(PRETRAINED), part)
    questions = [inputs_for(part, module.needs, deals) for deals in (3, 1, 7)]
    answers, calls = asked_at_once(module, questions)
    assert calls == 1
    for question, answer in zip(questions, answers, strict=True):
        np.testing.assert_allclose(answer.result(), TorchNetwork(module)(question), atol=1e-4)


def test_an_error_reaches_every_thread_that_waits():
    policy = Model.load(PRETRAINED).policy
    policy.register_forward_pre_hook(lambda *_: 1 / 0)
    answers, _ = asked_at_once(policy, [inputs_for("policy", policy.needs, 2)] * 3)
    assert [type(each.exception()) for each in answers] == [ZeroDivisionError] * 3
