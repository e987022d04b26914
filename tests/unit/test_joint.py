import copy
import math

import pytest

from deciban.schemas.problems import Problem
from deciban.schemas.requests import load
from deciban.weighing.documents import PolicyDocument
from deciban.weighing.joint import Joint
from tests.support.api import POLICY

MODEL = {
    "hypotheses": ["yes", "no"],
    "findings": [
        {"test": "A", "result": "Hit", "alone": [2.0, 0.0]},
        {"test": "b", "result": "hit", "alone": [3.0, 0.0]},
    ],
    "shares": [1, 0.5],
    "layers": [
        {"weights": [[[1, -1], [3, -1]]], "scale": 0.5, "biases": [[0, 0]]},
        {"weights": [[[2], [7]]], "scale": 1, "biases": [[1]]},
        {"weights": [[[-1, 0]]], "scale": 0.1, "biases": [[0, 0.25]]},
    ],
    "base_rates": [0.5, 0.5],
    "tail": 0.5,
}


def test_a_model_weighs_as_its_formula_says():
    joint = Joint(MODEL, ["yes", "no"])
    hidden = 2 * (0.5 * 4 / 2**0.25) + 1
    assert joint.covers == {"a": {"hit"}, "b": {"hit"}}
    assert joint.weigh({"a": "hit"}) == (2, 0)
    assert joint.weigh({"a": "hit", "b": "hit"}) == pytest.approx((2.5 - 0.1 * hidden, 0.25))


def test_only_the_tail_of_the_log_odds_is_damped():
    joint = Joint(MODEL | {"layers": [], "shares": [1, 2]}, ["yes", "no"])
    assert joint.weigh({"a": "hit", "b": "hit"}) == pytest.approx((4 + 0.5 * (10 - 4), 0))


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        (["hypotheses"], ["no", "yes"], "in that order"),
        (["findings", 1, "test"], "a", "twice"),
        (["findings", 0, "alone"], [1.0], "2 × 2 numbers"),
        (["findings", 0, "alone"], [math.nan, 0], "finite"),
        (["findings", 0, "alone"], [10**400, 0], "numbers"),
        (["findings", 0, "alone"], ["1", 0], "without quotes"),
        (["shares"], [1], "2 numbers"),
        (["tail"], 0, "above 0"),
        (["base_rates"], [1, 0], "between 0 and 1"),
        (["layers"], MODEL["layers"][:2], "three layers"),
        (["layers", 0, "weights"], [], "numbers"),
        (["layers", 0, "weights"], [1], "nested 3 deep"),
        (["layers", 0, "weights"], [[[1, 2], [3]]], "numbers"),
        (["layers", 0, "weights"], [[[1.5, 2], [3, 4]]], "whole"),
        (["layers", 1, "weights"], [[[2]]], "1 × 2 × n"),
        (["layers", 2, "scale"], 1e200, "finite"),
    ],
)
def test_a_malformed_model_is_refused_with_the_cause(path, value, cause):
    holder = model = copy.deepcopy(MODEL)
    for part in path[:-1]:
        holder = holder[part]
    holder[path[-1]] = value
    with pytest.raises(Problem, match=cause):
        load(PolicyDocument, POLICY | {"joint": model})
