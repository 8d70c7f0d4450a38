"""A program written against release 0.1: the names, arguments, flags, JSON keys and fields that its manual shows.

Change it only with an upgrade step in the changelog.
"""

import csv
import json
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
from tampering import table_of

import ruleproof
from ruleproof import DataError, ModelError, MultiResult, OptionError, Result, RuleproofError, Verdict
from ruleproof.sklearn import RuleClassifier

SAMPLES = Path(__file__).parents[1] / "samples"
LOANS = SAMPLES / "loans.csv"
STEP = {"x": [at % 20 for at in range(400)], "y": [(at % 20 > 7) != (at % 19 == 0) for at in range(400)]}
AND = {"a": [0, 1, 0, 1], "b": [0, 0, 1, 1], "c": [0, 1, 0, 1], "y": ["no", "no", "no", "yes"]}
XOR = {"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": [0, 1, 1, 0]}
THREE = {"x": [1, 2, 5, 6, 9], "y": ["low", "low", "mid", "mid", "high"]}

READING = {
    "header": True, "separator": ",", "encoding": "utf-8", "sheet": None, "missing": ["?"], "decimal": ".",
    "date_order": "dmy", "n_jobs": 1, "client": None, "progress": lambda status: None,
}  # fmt: skip
TABLE = {"positive": "yes", "ignore": ["band"], "categorical": ["region"], "ordered": ["income"], "time_limit": 20}
LEARNING = {
    "rule_class": "dnf", "prefer": "simplest", "best_fit": False, "max_errors": None, "sample_weight": None,
    "balanced": False, "confidence": 0.9, "seed": 1,
}  # fmt: skip

READING_FLAGS = "--header --separator , --encoding utf-8 --sheet 1 --missing ? --decimal . --date-order dmy --jobs 1"
TABLE_FLAGS = "--target approved --positive yes --ignore band --categorical region --ordered income --time-limit 20"
LEARNING_FLAGS = "--class dnf --prefer simplest --confidence 0.9 --seed 1"

FINDING = (
    "verdict class target positive negative rows positives rule text terms literals errors lower_bounds witness "
    "guarantee precision recall confusion coverage exceptions forced_errors prefer max_errors best_fit "
    "balanced interrupted remarks classes tradeoff"
)
PARTS = {
    "lower_bounds": "terms literals errors",
    "witness": "rows irreducible multipliers evidence reason excerpt",
    "guarantee": "error_at_most confidence method rows errors nats",
    "confusion": "true_positives false_positives false_negatives true_negatives",
    "exceptions": "count rows excerpt",
}
SCHEMA = "columns names target labels counts identifier weight named reading"
SEPARATION = (
    "separation rows separated_rows separated columns infinite finite collinear direction overlap target positive notes"
)
ALTERNATIVES = "verdict class count complete rules shared interchangeable target positive notes"
SUGGESTION = "class positive negative rule determined row position place accepting rejecting notes"
EVALUATION = "rows errors accuracy confusion precision recall guarantee notes"


def lacks(record, names):
    """Those of the JSON keys that a JSON object lacks, or that a Python record lacks as attributes."""
    if isinstance(record, dict):
        return [name for name in names.split() if name not in record]
    return [name for name in names.split() if not hasattr(record, "rule_class" if name == "class" else name)]


def get(record, name):
    return record[name] if isinstance(record, dict) else getattr(record, name)


def command(*arguments):
    words = [word for part in arguments for word in (part.split() if isinstance(part, str) else [str(part)])]
    return subprocess.run([sys.executable, "-m", "ruleproof", *words], capture_output=True, text=True, timeout=300)


def answer(*arguments):
    done = command(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_names_and_errors():
    released = (
        "DataError ModelError MultiResult OptionError Result RuleproofError Verdict alternatives evaluate identify "
        "learn load sample_size separation suggest verify"
    )
    assert set(released.split()) <= set(ruleproof.__all__)
    assert [Verdict.FOUND, Verdict.NONE, Verdict.UNKNOWN] == ["found", "none", "unknown"]
    for error, call in (
        (DataError, lambda: ruleproof.learn("no such file.csv")),
        (OptionError, lambda: ruleproof.learn(XOR, rule_class="dfn")),
        (ModelError, lambda: ruleproof.load(LOANS)),
    ):
        with pytest.raises(error) as raised:
            call()
        assert isinstance(raised.value, RuleproofError) and isinstance(raised.value, ValueError)


def test_the_fields_of_a_result():
    result = ruleproof.learn(STEP)
    assert isinstance(result, Result) and not lacks(result, "evidence schema fingerprint notes")
    for record in (result, result.to_dict()):
        assert not lacks(record, FINDING) and not lacks(get(record, "classes")[0], FINDING)
        assert not [name for part, names in PARTS.items() for name in lacks(get(record, part), names)]
        assert not lacks(get(record, "coverage")[0], "rows positives")
        point = get(record, "tradeoff")[0]
        assert not lacks(point, "class terms literals training_error held_out_error chosen exact")
        excerpt = get(get(record, "witness"), "excerpt")
        assert not lacks(excerpt, "columns rows")
        assert not lacks(get(excerpt, "rows")[0], "position place identifier cells label")
    assert not lacks(result.schema, SCHEMA) and not lacks(result.fingerprint, "rows digest")
    assert not lacks(result.schema.columns[0], "name kind categories")
    assert not lacks(result.schema.reading, "header separator encoding sheet missing decimal date_order")
    assert (result.confusion.precision, result.confusion.recall) == (result.precision, result.recall)
    with pytest.raises(AttributeError):
        result.verdict = "found"


@pytest.mark.parametrize(
    ("rule_class", "form", "fields"),
    [
        ("conjunction", "dnf", "terms"),
        ("cnf", "cnf", "clauses"),
        ("1-decision-list", "list", "entries default"),
        ("halfspace", "halfspace", "weights bound"),
        ("lookup", "lookup", "columns rows"),
    ],
)
def test_the_fields_of_a_rule(rule_class, form, fields):
    result = ruleproof.learn(AND, rule_class=rule_class, ignore="c")
    assert (str(result.rule), set(result.rule.columns)) == (result.text, {"a", "b"})
    assert result.rule.size == (result.terms, result.literals)
    for rule in (result.rule, result.to_dict()["rule"]):
        assert get(rule, "form") == form and not lacks(rule, fields)
        first = get(rule, fields.split()[0])[0]
        if form in ("dnf", "cnf"):
            assert not lacks(first[0], "column op value or_missing") and get(first[0], "op") == "is true"
        elif form == "list":
            assert not lacks(first, "term positive")
        elif form == "halfspace":
            assert not lacks(first, "feature weight") and not lacks(get(first, "feature"), "column test")


@pytest.mark.parametrize(
    "rule_class",
    [
        "auto",
        "monotone-conjunction",
        "monotone-disjunction",
        "conjunction",
        "disjunction",
        "box",
        "halfspace",
        "homogeneous-halfspace",
        "2-cnf",
        "2-dnf",
        "2-term-dnf",
        "2-clause-cnf",
        "dnf",
        "cnf",
        "2-decision-list",
        "lookup",
        "Half_Space",
    ],
)
def test_class_names(rule_class):
    assert ruleproof.learn({"a": [-1, 1], "y": [0, 1]}, rule_class=rule_class).verdict == "found"


def test_learning_and_using_a_result(tmp_path):
    result = ruleproof.learn(data=LOANS, target="approved", **READING, **TABLE, **LEARNING)
    with LOANS.open() as file:
        labels = [row["approved"] for row in csv.DictReader(file)]
    assert result.predict(data=LOANS, abstain=False, training=None, time_limit=5, **READING).tolist() == labels
    assert len(result.explain(data=LOANS, **READING)) == len(labels)
    (part,) = result.predictions(data=LOANS, explain=True, abstain=True, training=LOANS, time_limit=20, **READING)
    assert not lacks(part, "labels identifiers explanations notes") and part.labels.tolist() == labels
    assert all(result.export(to=to) for to in ("sql", "python", "text"))
    assert ".i 3" in ruleproof.learn(AND, rule_class="dnf").export("pla")
    result.save(path=tmp_path / "model.json")
    for copy in (ruleproof.load(path=tmp_path / "model.json"), pickle.loads(pickle.dumps(result))):
        assert (copy.rule, copy.to_dict(), copy.fingerprint) == (result.rule, result.to_dict(), result.fingerprint)
        assert copy.plot(training=LOANS).axes and str(copy) == str(result)
    result.report(path=tmp_path / "report.html", training=LOANS)
    assert "<img" in (tmp_path / "report.html").read_text() and "<table" in result._repr_html_()


def test_checking():
    x, labels, weights = {"a": XOR["a"], "b": XOR["b"]}, XOR["y"], [1, 2, 3, 4]
    result = ruleproof.learn(x, labels, rule_class="conjunction", sample_weight=weights, balanced=True, best_fit=True)
    verification = ruleproof.verify(
        result=result, data=x, target=labels, sample_weight=weights, time_limit=20, n_jobs=1
    )
    assert verification and verification.confirmed and not verification.refuted
    assert not lacks(verification.claims[0], "name text status reason")
    names = {claim.name for claim in verification.claims if claim.status == "confirmed"}
    assert {"table", "verdict", "rule", "irreducibility", "errors", "terms", "literals"} <= names
    evaluation = ruleproof.evaluate(result=result, data={"a": [0], "b": [0]}, target=[0], confidence=0.9, n_jobs=1)
    assert not lacks(evaluation, EVALUATION) and not lacks(evaluation.guarantee, PARTS["guarantee"])
    size = ruleproof.sample_size(rule_class="conjunction", variables=10, error=0.1, confidence=0.95, literals=None)
    assert size.rows == 140 and size.method
    training = ruleproof.learn(x, labels, rule_class="dnf").predict(x, abstain=True, training=(x, labels))
    assert training.tolist() == labels


def test_several_labels():
    result = ruleproof.learn(THREE, rule_class="conjunction")
    assert isinstance(result, MultiResult) and result.predict(THREE).tolist() == THREE["y"]
    for record in (result, result.to_dict()):
        assert not lacks(record, "target rows errors labels order fallback notes")
        assert not lacks(get(record, "labels")[0], FINDING)
    assert not lacks(result, "schema fingerprint") and ruleproof.verify(result, THREE)


def test_questions():
    assert not lacks(
        ruleproof.separation(data=LOANS, target="approved", intercept=True, **READING, **TABLE), SEPARATION
    )
    options = READING | TABLE | LEARNING
    assert not lacks(ruleproof.alternatives(data=LOANS, target="approved", limit=2, **options), ALTERNATIVES)
    assert not lacks(ruleproof.suggest(data=LOANS, target="approved", pool=LOANS, **options), SUGGESTION)
    found = ruleproof.identify(
        data=AND, target="y", label=lambda row: row["a"] and row["b"], pool=None, max_labels=9, rule_class="conjunction"
    )
    assert (found.result.text, found.determined) == ("a and b", True) and len(found.asked[0]) == 2


def test_the_estimator():
    x, y = [[0, 0], [0, 1], [1, 0], [1, 1]], ["no", "no", "no", "yes"]
    parameters = {
        "rule_class": "dnf", "time_limit": 5.0, "prefer": "any", "max_errors": None, "balanced": False, "ignore": None,
        "categorical": None, "ordered": None, "confidence": 0.9, "random_state": 1, "n_jobs": 1,
    }  # fmt: skip
    model = RuleClassifier(**parameters).fit(X=x, y=y, sample_weight=[1, 1, 1, 2])
    assert parameters.items() <= model.get_params().items() and model.result_.verdict == "found"
    assert model.predict(x).tolist() == y and model.predict_proba(x).shape == (4, 2)
    assert model.classes_.tolist() == ["no", "yes"] and model.n_features_in_ == 2


@pytest.mark.slow
def test_commands_on_a_model(tmp_path):
    model, report = tmp_path / "model.json", tmp_path / "report.html"
    learned = answer("learn", LOANS, READING_FLAGS, TABLE_FLAGS, LEARNING_FLAGS, "--save", model, "--report", report)
    assert not lacks(learned, f"format format_version notes {FINDING}") and report.exists()
    assert not lacks(json.loads(model.read_text()), f"format format_version schema fingerprint evidence {FINDING}")
    verified = answer("verify", model, LOANS, "--time-limit 20", READING_FLAGS)
    assert verified["confirmed"] and not verified["refuted"]
    assert not lacks(verified["claims"][0], "name text status reason")
    assert not lacks(answer("evaluate", model, LOANS, "--confidence 0.9", READING_FLAGS), EVALUATION)
    predicted = command("predict", model, LOANS, "--explain --abstain --time-limit 20 --jobs 1 --training", LOANS)
    assert predicted.stdout.startswith("id,prediction,explanation\n")
    assert command("export", model, "--to text").stdout.strip() == learned["text"]


@pytest.mark.slow
def test_commands_on_a_table():
    flags = (READING_FLAGS, TABLE_FLAGS)
    assert not lacks(answer("separation", LOANS, *flags, "--intercept"), SEPARATION)
    rivals = answer("alternatives", LOANS, *flags, LEARNING_FLAGS, "--limit 2")
    assert not lacks(rivals, ALTERNATIVES) and not lacks(rivals["rules"][0], "text rule")
    assert not lacks(answer("suggest", LOANS, *flags, LEARNING_FLAGS, "--pool", LOANS), SUGGESTION)
    assert not lacks(
        answer("sample-size --class dnf --variables 9 --error 0.1 --confidence 0.9 --literals 4"), "rows method"
    )


@pytest.mark.slow
def test_the_other_flags_and_the_exit_statuses(tmp_path):
    (table := tmp_path / "table.csv").write_text("0,0,2,0\n0,1,1,1\n1,0,1,1\n1,1,3,0\n")
    weighted = answer("learn", table, "--no-header --class box --weight column3 --balanced --best-fit --max-errors 1")
    assert (weighted["verdict"], weighted["balanced"], weighted["max_errors"]) == ("none", True, 1)
    assert "Intercept" not in answer("separation", table, "--no-intercept")["finite"]
    assert command("learn", table, "--class dnf --time-limit 1e-9").returncode == 3
    assert command("learn", table, "--workers 1 --scheduler tcp://127.0.0.1:1").returncode == 2  # one or the other
    assert command("--version").stdout.strip() and "learn" in command("-h").stdout
    assert "demo" in command("--help").stdout


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("format-1/*.json")), ids=lambda path: path.stem)
def test_its_models_open_and_predict(path):
    model, document = ruleproof.load(path), json.loads(path.read_text())
    assert model.errors == document["errors"] and model.schema.target == document["target"]
    if document.get("text") or "labels" in document:
        assert len(model.predict(table_of(model))) == model.rows
