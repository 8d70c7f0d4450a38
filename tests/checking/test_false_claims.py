"""Claims that brute force knows to be false are written into models, and none is confirmed."""

import copy
import json
import random
from pathlib import Path

import pytest
from naive import CLASSES, SEEDS, Case
from tampering import document_of, edited, loaded, statuses, table_of

import ruleproof
from ruleproof import registry

SAMPLES = Path(__file__).parents[1] / "samples"
XOR = {"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": [0, 1, 1, 0]}
PARTS = {"dnf": "terms", "cnf": "clauses", "list": "entries"}
WITHOUT_DATA = [
    {"kind": "exhaustion"},
    {"kind": "constants err"},
    {"kind": "contradictions"},
    {"kind": "sat refutation", "incompatible": []},
]


def classes_for(case):
    return [name for name in CLASSES if name != "box" or not any(c.startswith("kind") for c in case.columns)]


def model_of(case, rule_class, **options):
    return document_of(ruleproof.learn(case.columns, case.labels, rule_class=rule_class, **case.options, **options))


def status_of(claim, document, case):
    return statuses(loaded(document), case.columns, case.labels)[claim]


def evidence_in(document):
    yield from document["evidence"].values()
    if witness := document["witness"]:
        yield {"rows": witness["rows"], "certificate": witness["evidence"] or {"kind": "exhaustion"}}
        if witness["multipliers"]:
            yield {
                "rows": witness["rows"],
                "certificate": {"kind": "farkas multipliers", "multipliers": witness["multipliers"]},
            }


def transplants(models, draw):
    """One piece of evidence of each kind that any of the models holds, and the arguments that need no data."""
    found = [evidence for model in models for evidence in evidence_in(model)]
    draw.shuffle(found)
    plain = [{"rows": None, "certificate": certificate} for certificate in WITHOUT_DATA]
    return [*{evidence["certificate"]["kind"]: evidence for evidence in found}.values(), *plain]


def padded(document, measure):
    """The same function with one more term or literal, so that a bound raised by one does not exceed the rule."""
    document = copy.deepcopy(document)
    rule = document["rule"]
    if rule["form"] == "halfspace":
        rule["weights"] += [{**weight, "weight": "0"} for weight in rule["weights"][:1]]
    elif rule["form"] == "scorecard":
        rule["awards"] += [{**award, "points": 0} for award in rule["awards"][:1]]
    elif rule["form"] == "tree":
        if len(rule["nodes"]) > 1:  # a split at the first leaf, with its answer on both sides
            first = next(at for at, node in enumerate(rule["nodes"]) if isinstance(node, bool))
            rule["nodes"][first:first] = [rule["nodes"][0], rule["nodes"][first]]
    elif parts := rule[PARTS[rule["form"]]]:
        conditions = parts[0]["term"] if rule["form"] == "list" else parts[0]
        longer = parts if measure == "terms" else conditions
        longer += longer[:1]
    return document


@pytest.fixture(scope="module", params=SEEDS[: len(SEEDS) // 5])
def world(request):
    case = Case.random(request.param, "box" if request.param % 3 == 0 else "any", rows=(6, 8))
    exact = {name: model_of(case, name) for name in classes_for(case)}
    best = {name: model_of(case, name, best_fit=True) for name in classes_for(case)}
    return case, exact, best, transplants([*exact.values(), *best.values()], random.Random(request.param))


def test_no_evidence_confirms_none_of_a_class_that_fits(world):
    case, exact, _, evidence = world
    for name in filter(case.fits, exact):
        for each in evidence:
            rows = each["rows"] or list(range(len(case.labels)))
            witness = {"rows": rows, "reason": "", "irreducible": False, "evidence": each["certificate"]}
            assert status_of("verdict", exact[name] | {"verdict": "none", "witness": witness}, case) != "confirmed"


def test_a_model_moved_to_another_class_is_confirmed_only_where_it_is_true(world):
    case, exact, _, _ = world
    fits = {name: case.fits(name) for name in exact}
    for model in random.Random(0).sample(list(exact.values()), 6):
        for name in exact:
            if fits[name] != (model["verdict"] == "found"):
                assert status_of("verdict", model | {"class": name}, case) != "confirmed", (name, model)


def test_no_evidence_confirms_one_error_more_than_the_fewest(world):
    case, _, best, evidence = world
    for name, model in best.items():
        raised = {"terms": None, "literals": None, "errors": case.fewest_errors(name) + 1}
        for each in evidence:
            forged = model | {"rule": None, "lower_bounds": raised, "evidence": {"errors": each}}
            assert status_of("errors", forged, case) != "confirmed", (name, each)


@pytest.mark.parametrize("measure", ["terms", "literals"])
@pytest.mark.slow_beyond(4)
def test_no_evidence_confirms_a_size_above_the_least(world, measure):
    case, _, best, evidence = world
    for name in best.keys() - {"lookup"}:
        model = best[name]
        raised = {"terms": None, "literals": None, "errors": 0} | {measure: model[measure] + 1}
        for each in [*model["evidence"].values(), *evidence]:
            forged = padded(model, measure) | {"lower_bounds": raised, "evidence": {measure: each}}
            assert status_of(measure, forged, case) != "confirmed", (name, each)


# What a model asks, holds or argues, as against what it states. A change to one of these may leave every claim true.
ASKED = {"max_errors", "max_conditions", "min_precision", "relations"}
HOW_TO_READ = {"stem_parts", "magnitude", "latest_year", "target_columns"}
RISK_FORMULA = {"step", "offsets", "stand_in"}
FOR_EVALUATE = {"sketches", "baselines"}
NOT_FIGURES = {
    *ASKED,
    *FOR_EVALUATE,
    *HOW_TO_READ,
    *RISK_FORMULA,
    "rule",
    "fallback",
    "evidence",
    "held_out",
    "format_version",
    "first_format",
}


def without_bounds(finding):
    """Bounds have tests of their own, and take most of the time to check. A test-set guarantee rests on them."""
    if "lower_bounds" in finding and (finding.get("guarantee") or {}).get("method") != "test-set":
        finding["lower_bounds"] = {"terms": None, "literals": None, "errors": 0}
    for inner in [*(finding.get("classes") or ()), *finding.get("labels", ())]:
        without_bounds(inner)
    return finding


def falsified(key, value):
    if key.endswith("untried_columns"):  # to overstate them only withholds claims
        return value - 1
    if key.endswith("forced_errors") and not value:  # none were stated, and a few may be true
        return 1000
    if key.endswith("prior"):  # versions 2 and 3 agree on basic rules
        return value + 2
    if isinstance(value, int):
        return value + 1
    return (1 + value) / 2 if key.endswith("confidence") else value * 0.9 - 0.001


def figures_in(value, path=()):
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            if key not in NOT_FIGURES and key != "lower_bounds":
                yield from figures_in(inner, (*path, str(key)))
    elif isinstance(value, int | float) and not isinstance(value, bool):
        yield ".".join(path), value


@pytest.mark.parametrize(
    "path", sorted(SAMPLES.glob("format-[23]/*.json")), ids=lambda path: f"{path.parent.name}-{path.stem}"
)
@pytest.mark.slow_beyond(7)
def test_no_edited_figure_is_confirmed(path):
    model = loaded(document := without_bounds(json.loads(path.read_text())))
    table = table_of(model)
    figures = dict(figures_in(document))
    one_of_each = {".".join(part for part in key.split(".") if not part.isdigit()): key for key in figures}
    assert set(statuses(model, table).values()) == {"confirmed"}
    confirmed = []
    for key in one_of_each.values():
        try:
            forged = edited(model, {key: falsified(key, figures[key])})
            claims = ruleproof.verify(forged, table).claims
        except ruleproof.RuleproofError:
            continue
        if all(claim.status == "confirmed" for claim in claims):
            confirmed.append(key)
    assert len(one_of_each) > 5 and confirmed == []


def test_a_family_without_a_checker_is_not_checked(monkeypatch):
    result = ruleproof.learn(XOR, rule_class="1-decision-list")
    monkeypatch.setattr(registry, "checker_of", lambda family, entries: None)
    assert statuses(result, XOR)["verdict"] == "not checked"


def test_an_unrecognised_argument_proves_nothing():
    result = ruleproof.learn(XOR, rule_class="conjunction")
    forged = edited(result, {"class": "2-dnf", "witness.evidence": {"kind": "magic"}})
    assert statuses(forged, XOR)["verdict"] != "confirmed"


def test_rows_held_out_with_another_seed_confirm_nothing():
    model = ruleproof.load(SAMPLES / "format-2" / "held-out.json")
    forged = statuses(edited(loaded(without_bounds(document_of(model))), {"held_out.seed": 1}), SAMPLES / "orders.csv")
    assert (forged["guarantee"], forged["tradeoff"]) == ("not checked", "not checked")
