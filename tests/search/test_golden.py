"""Answers that were recorded, so that a change to any of them is seen."""

import json

import golden
import numpy as np
import pandas as pd
import pytest

import ruleproof

RECORDED = json.loads(golden.ANSWERS.read_text())


@pytest.mark.parametrize("name", golden.QUESTIONS)
@pytest.mark.slow_beyond(18)
def test_the_answer_is_the_recorded_one(name):
    assert golden.answer(name) == RECORDED[name]


@pytest.mark.parametrize(("name", "accuracy"), [("pima", 0.777), ("heart-cleveland", 0.812), ("wdbc", 0.947)])
@pytest.mark.slow_beyond(1)
def test_auto_keeps_its_accuracy(name, accuracy, public):
    """The split of the accuracy benchmark. The margin is two or three test rows."""
    frame = pd.read_csv(public / "tables" / f"{name}.csv")
    labels = frame.pop(frame.columns[-1])
    test = np.arange(len(frame)) % 3 == 2
    result = ruleproof.learn(frame[~test], labels[~test])
    assert np.mean(result.predict(frame[test]) == labels[test]) > accuracy - 0.02
