"""Numbers: how they are read, measured and worded."""

import pytest

from bisect_core.evidence import metrics
from bisect_core.model.environments import Build, Recipe
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.runs import Observation
from bisect_core.telling import amounts
from tests.support.widget import GOOD, SCRIPT


@pytest.mark.parametrize(
    ("metric", "body"),
    [
        ("time", "import time; time.sleep(0.5)"),
        (
            "memory",
            "import subprocess, sys\nsubprocess.run([sys.executable, '-c', 'b\"x\" * 10**8'])",
        ),
        ("size", "# " + "padding " * 5000),
        ("loss", "print('loss: 0.9')"),
    ],
    ids=lambda value: value[:6],
)
def test_metrics(index, firstbad, metric, body):
    worse = f"{GOOD}\n{body}"
    index.history(GOOD, GOOD, worse, worse)
    result = firstbad.hunt("--metric", metric, script="print('loss: 0.3')\n" + SCRIPT)
    assert (result["first_bad"], result["symptom"]["kind"], result["metric"]["name"]) == (
        "1.2",
        "metric",
        metric,
    )
    low, high = result["metric"]["interval"]
    assert 1 < low <= result["metric"]["ratio"] <= high


def test_a_number_that_is_not_printed_is_named(index, firstbad):
    index.history(GOOD, GOOD)
    assert "prints no number called loss" in firstbad.hunt("--metric", "loss")["message"]


RECIPE = Recipe("1.0", ("3.11",))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("loss: 1.5", 1.5),
        ("step 1 loss=2e-3 val_loss=9", 0.002),
        ("loss: 3\nloss: -2.5.", -2.5),
        ("{'loss': 0.25}", 0.25),
        ("loss: tensor(0.5, grad_fn=<X>)", 0.5),
        ("loss: 12,345.5 items", 12345.5),
        ("loss: information", None),
    ],
)
def test_printed_numbers(text, value):
    assert (
        metrics.read("loss", Observation(RECIPE, Purpose(Stage.ENDS), 1, 10, stdout=text), Build(RECIPE, 1))
        == value
    )


def test_a_ratio_in_words():
    assert amounts.describe("time", 1.81, (1.7, 1.92)) == "1.8× slower, 1.7–1.9"
    assert amounts.describe("rate", 0.5, (0.4, 0.625)) == "2.0× lower, 1.6–2.5"
