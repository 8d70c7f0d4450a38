"""The default answer with its risk model on 19 real tables, beside gradient boosting."""

import runpy
from collections.abc import Iterator

from benchmarks.common import MAKER, header, row

_FIGURES = ("accuracy", "auc", "log loss", "conditions", "seconds", "cut short", "times boosting")


def run() -> Iterator[str]:
    wide = runpy.run_path(str(MAKER.with_name("wide.py")))
    tables = wide["TABLES"]
    wide["run"]({name: tables[name] for name in ("attrition", "churn", "fishing")})  # loads the kernels
    every = wide["run"](tables).drop(columns="table")
    yield from header("labels", "model", *_FIGURES)
    groups = {"common": "two", "rare": "two, one rare", "several": "several", None: "**all**"}
    for group, labels in groups.items():
        means = (every if group is None else every[every.group == group]).groupby("model").mean(numeric_only=True)
        for model in ("ruleproof", "boosting"):
            yield row(labels, model, *means.loc[model, list(_FIGURES)].astype(object).fillna(""))
