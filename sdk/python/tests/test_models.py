"""Saving, asking and mining automata."""

import html
import json
import pickle
import re
import subprocess
from itertools import permutations
from pathlib import Path

import pandas as pd
import pytest
from systems import Lock, Table, exactly, outputs_of, random_words

import pysurmise
from pysurmise._engine import binary

pytestmark = pytest.mark.filterwarnings("ignore:.*(evidence|has one state|in the order of)")


@pytest.mark.parametrize(
    ("algebra", "letters", "strangers"),
    [
        ({"kind": "intervals", "min": 48, "max": 122}, "09az@", ["/", "{"]),
        ({"kind": "intervals", "domain": "int", "max": 99}, [-(2**63), 4, 5, 99], [100, "5", 1.5, True]),
        ({"kind": "equality", "max": 127}, "5a\0", ["é"]),
        ({"kind": "equality", "values": [5, 7, 9]}, [5, 7, 9], [6]),
        ({"kind": "equality", "values": ["5", "GET"]}, ["5", "GET"], ["PUT"]),
        ({"kind": "equality", "domain": "string"}, ["5", "GET", ""], [5]),
    ],
)
def test_a_call_answers_and_refuses_as_the_engine_does(algebra, letters, strangers):
    model = pysurmise.learn(
        lambda word: sum(it == letters[1] for it in word) % 3 == 1, algebra=algebra, accept=[[letters[1]]]
    )
    words = random_words(letters, 100, 6)
    assert (
        list(map(model, words)) == model.predict(words) == [word.count(letters[1]) % 3 == 1 for word in words]
    )
    for stranger in strangers:
        with pytest.raises(pysurmise.InvalidError, match="word 0"):
            model([letters[0], stranger])


def test_a_call_claims_nothing_past_the_length_limit():
    model = pysurmise.learn(Lock(), "ab", limits={"word_length": 6})
    with pytest.warns(pysurmise.SurmiseWarning):
        assert model("abababab")[4:] == ["open", "shut", None, None]


def test_a_saved_model_has_the_same_values_and_is_the_commands_too():
    system = Table(6, [0, (1, "x"), "0"], [None, 1, "1", True])
    model = pysurmise.learn(system, system.inputs, out="out")
    model.save("m.json")
    assert pysurmise.load("out").summary == model.summary
    for copy in (pysurmise.load("out"), pysurmise.load("m.json"), pickle.loads(pickle.dumps(model))):
        for word in random_words(system.inputs, 30):
            assert exactly(copy(word)) == exactly(outputs_of(system, word))
    model.save("m.dot")
    subprocess.run([binary(), "diff", "m.json", "m.dot"], check=True, capture_output=True)
    assert pysurmise.load("m.dot").states == model.states


@pytest.mark.parametrize("text", ["", "[]", '{"format": "surmise-model", "version": 99}'])
def test_a_bad_file_is_named(text):
    Path("bad.json").write_text(text)
    with pytest.raises(pysurmise.InvalidError, match="bad.json"):
        pysurmise.load("bad.json")


def test_a_models_file_runs_no_code():
    pysurmise.learn(Lock(), "ab").save("m.json")
    saved = json.loads(Path("m.json").read_text()) | {"python": {"outputs": {"open": "open('made', 'w')"}}}
    Path("m.json").write_text(json.dumps(saved))
    with pytest.raises(pysurmise.InvalidError, match="literals"):
        pysurmise.load("m.json")
    assert not Path("made").exists()


def test_a_notebook_gets_the_runs_report_in_a_frame():
    model = pysurmise.learn(Lock(), ["a", "b", '"><b>'], out="out")
    (page,) = re.fullmatch(r'<iframe [^<>]*srcdoc="([^"<>]*)"[^<>]*></iframe>', model._repr_html_()).groups()
    assert html.unescape(page) == Path("out/report.html").read_text()


def test_questions_are_answered_in_the_callers_values():
    class Login:
        def reset(self):
            self.seen = set()

        def step(self, letter):
            self.seen.add(letter)
            return 200 if letter == 3 and 1 in self.seen else 403

    model = pysurmise.learn(Login(), [1, 2, 3])
    rule = 'always(output("200") implies once input("2"))'
    for properties in (rule, [rule], {"password": rule}):
        (verdict,) = pysurmise.audit(model, properties)["properties"]
        assert (verdict["holds"], verdict["word"], verdict["outputs"]) == (False, [1, 3], [403, 200])
    assert ("skipped", [2], [1, 3]) in [
        (it["kind"], it["inputs"], it["word"])
        for it in pysurmise.audit(model, flows=[[1, 2, 3]])["shortcuts"]
    ]
    assert pysurmise.find(model, 'output("200")') == [1, 3]
    assert pysurmise.find(model, 'output("200") and input("1")') is None
    assert all(outputs_of(Login(), word) == answer for word, answer in pysurmise.sample(model, cover=True))
    with pytest.raises(pysurmise.InvalidError, match="4"):
        pysurmise.find(model, 'input("4")')


def test_diff_gives_a_word_that_tells_the_two_apart():
    a, b = (pysurmise.learn({"kind": "regex", "pattern": it}) for it in ("-?[0-9]+", "-?(0|[1-9][0-9]*)"))
    (word, *_) = (it["word"] for it in pysurmise.diff(a, b)["differences"])
    assert a(word) and not b(word)
    assert pysurmise.find(a, "-")[0] == "-"


def test_diff_compares_values_and_a_files_names():
    def learned(*outputs, inputs=(0, 1)):
        return pysurmise.learn(type("Echo", (), {"reset": str, "step": lambda _, it: outputs[it]})(), inputs)

    assert not pysurmise.diff(learned(200, 0), learned("200", 0))["equivalent"]
    assert not pysurmise.diff(learned(1, "1"), learned("1", 1))["equivalent"]
    assert pysurmise.diff(learned(1, "1"), learned(1, "1", inputs=[1, 0]))["equivalent"]
    assert pysurmise.diff(learned({"a": 1, "b": 2}, 0), learned({"b": 2, "a": 1}, 0))["equivalent"]
    learned(200, None).save("m.dot")
    assert all(pysurmise.diff(*it)["equivalent"] for it in permutations(["m.dot", learned(200, None)]))


def test_a_labeller_does_not_depart_from_itself_whatever_its_labels():
    model = pysurmise.learn(lambda word: [True, False, (1, 2)][len(word) % 3], "ab", machine="labeller")
    pairs = [(word, model(word)) for word in ("", "a", "ab")]
    assert pysurmise.departures(model, pairs)["differing"] == 0


def test_a_log_is_mined_from_pairs_a_frame_or_a_file():
    system = Table(4, [1, 2], [200, 403], seed=3)
    sessions = [(word, outputs_of(system, word)) for word in random_words([1, 2], 300) if word]
    model = pysurmise.mine(iter(sessions))
    assert pysurmise.diff(model, pysurmise.learn(system, [1, 2]))["equivalent"]
    assert model(sessions[0][0]) == sessions[0][1]
    rows = [(at, *step) for at, session in enumerate(sessions) for step in zip(*session, strict=True)]
    frame = pd.DataFrame(rows, columns=["who", "input", "output"])
    frame.to_csv("log.csv", index=False)
    for log in (frame, "log.csv"):
        assert pysurmise.diff(model, pysurmise.mine(log, log={"trace_column": "who"}))["equivalent"]
    assert pysurmise.mine(frame, log={"trace_column": "who"})([1]) == model([1])
    dates = pd.date_range("2026-01-01", periods=len(frame), freq="s", name="logged")
    newest_first = frame.astype({"output": float}).set_index(dates)[::-1]
    assert pysurmise.departures(model, newest_first, log={"trace_column": "who"})["departures"] == []
    (departure,) = pysurmise.departures(model, [sessions[0], ([1], [500])])["departures"]
    assert (departure["input"], departure["logged"], departure["expected"]) == (1, 500, model([1])[0])
    with pytest.raises(pysurmise.InvalidError, match="session 1"):
        pysurmise.mine([sessions[0], ([1, 2], [200])])


def test_labelled_words_are_mined_too():
    words = ["".join(word) for word in random_words("ab", 300)]
    assert pysurmise.mine({word: word.count("a") % 2 == 0 for word in words})("a" * 40) is True
    assert pysurmise.mine([{"word": word, "answer": word.count("a") % 3} for word in words])("a" * 41) == 2
