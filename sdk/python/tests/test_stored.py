"""What a released package wrote still opens."""

import shutil
from pathlib import Path

import pytest
from systems import Table, exactly, outputs_of, random_words

import pysurmise

STORED = Path(__file__).parents[3] / "tests/stored/release-2/python"
pytestmark = pytest.mark.filterwarnings("ignore:.*evidence")


def test_a_model_keeps_its_values_and_a_journal_resumes():
    system = Table(3, [0, "0"], [1, "1", (None, b"x")], seed=6)
    shutil.copytree(STORED / "run", "out")
    resumed = pysurmise.learn(system, system.inputs, known_states=3, out="out", resume=True)
    assert resumed.summary["replayed"] > 0
    for model in (resumed, pysurmise.load(STORED / "model.json")):
        for word in random_words(system.inputs, 30):
            assert exactly(model(word)) == exactly(outputs_of(system, word))
