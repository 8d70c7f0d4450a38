"""Find the simplest rule that fits a labelled table, or prove that none does."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ruleproof.errors import DataError, ModelError, OptionError, RuleproofError

if TYPE_CHECKING:
    from ruleproof.api.checking import sample_size, verify
    from ruleproof.api.comparing import Comparison, Simplification, compare, simplify
    from ruleproof.api.evaluating import evaluate
    from ruleproof.api.hunting import Hunt, hunt
    from ruleproof.api.learning import learn, load
    from ruleproof.api.questions import alternatives, separation
    from ruleproof.api.result import MultiResult, Result
    from ruleproof.api.segments import Segments, segments
    from ruleproof.api.suggesting import identify, suggest
    from ruleproof.api.typed import check
    from ruleproof.model.evidence import Verdict

__all__ = [
    "Comparison",
    "DataError",
    "Hunt",
    "ModelError",
    "MultiResult",
    "OptionError",
    "Result",
    "RuleproofError",
    "Segments",
    "Simplification",
    "Verdict",
    "alternatives",
    "check",
    "compare",
    "evaluate",
    "hunt",
    "identify",
    "learn",
    "load",
    "sample_size",
    "segments",
    "separation",
    "simplify",
    "suggest",
    "verify",
]

# Loaded on first use, so that `ruleproof --help` need not wait for NumPy.
_HOMES = {
    "api.checking": ("sample_size", "verify"),
    "api.comparing": ("Comparison", "Simplification", "compare", "simplify"),
    "api.evaluating": ("evaluate",),
    "api.hunting": ("Hunt", "hunt"),
    "api.learning": ("learn", "load"),
    "api.questions": ("alternatives", "separation"),
    "api.suggesting": ("identify", "suggest"),
    "api.result": ("MultiResult", "Result"),
    "api.segments": ("Segments", "segments"),
    "api.typed": ("check",),
    "model.evidence": ("Verdict",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"ruleproof.{module}"), name)
    raise AttributeError(f"module 'ruleproof' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
