"""Tables whose labels are drawn from chances that are known."""

import numpy as np
import pandas as pd

AMPLE = 60  # seconds, so that a search ends by its work and not by a busy machine's clock
GRADES = list("ABCDE")


def borrowers(seed, rows):
    """With whether each defaulted, and the true risk. No rule beats "never", and a missing income is a bad sign."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "used": random.integers(0, 101, rows),
            "income": np.where(random.random(rows) < 0.1, np.nan, random.integers(15, 120, rows) * 1000),
            "home": random.choice(["own", "rent", "o'ther"], rows),
            "guarantor": random.random(rows) < 0.3,
            "shoe size": random.integers(36, 47, rows),
        }
    )
    of_income = np.where(frame.income.isna(), 0.8, (60_000 - frame.income) / 70_000)
    log_odds = -3.8 + frame.used / 50 + of_income + 0.7 * (frame.home == "rent") - 0.8 * frame.guarantor
    risk = (1 / (1 + np.exp(-log_odds))).to_numpy()
    return frame, random.random(rows) < risk, risk


def coin_tosses(seed, rows, columns=6):
    random = np.random.default_rng(seed)
    return pd.DataFrame(random.integers(0, 100, (rows, columns))).add_prefix("x"), random.random(rows) < 0.5


def flipped(labels, share, random):
    return np.where(random.random(len(labels)) < share, random.choice(np.unique(labels), len(labels)), labels)


def routed(seed, rows, noise=0.05):
    """Five labels from a tree of seven splits, in which three labels have two leaves each."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.random((rows, 7)) < 0.5, columns=list("abcdefg"))
    a, b, c, d, e, f, g = frame.to_numpy().T
    where = np.where
    left = where(b, where(d, "air", "rail"), where(e, "sea", "air"))
    right = where(c, where(f, "rail", "road"), where(g, "bike", "road"))
    return frame.assign(weight=random.integers(1, 50, rows)), flipped(where(a, left, right), noise, random)


def diagnosed(seed, rows):
    """Three labels, each the likelier for every one of its four signs."""
    random = np.random.default_rng(seed)
    labels = random.integers(0, 3, rows)
    signs = random.random((rows, 12)) < np.where(np.arange(12) // 4 == labels[:, None], 0.7, 0.25)
    return pd.DataFrame(signs).add_prefix("sign"), np.array(["cold", "flu", "hay fever"])[labels]
