import asyncio
import enum
import json
import re
import sqlite3
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from systems import Lock, Table, exactly, outputs_of, random_words

import pysurmise
from pysurmise._engine import binary

ASCII = {"kind": "intervals", "max": 127}
Colour = enum.Enum("Colour", "RED BLUE")
pytestmark = pytest.mark.filterwarnings("ignore:.*evidence")


def test_an_object_is_learned_at_the_cost_that_the_summary_gives():
    lock = Lock()
    model = pysurmise.learn(lock, inputs=["a", "b"])
    assert (model.summary["queries"], model.summary["symbols"]) == (lock.resets, lock.steps)
    assert (model.kind, model.states, model.summary["status"]) == ("mealy", 3, "tested")
    assert model(["a", "b", "a"]) == model("aba") == model("a b a") == ["shut", "shut", "open"]
    assert list(Path().iterdir()) == []


def test_scripts_ask_what_single_steps_ask():
    for scripts in (True, False):
        system = Table(12, ["a", "b", "c"], ["x", "y"])
        pysurmise.learn(system, system.inputs, oracle={"scripts": scripts}, out=str(scripts))
    assert Path("True/journal.jsonl").read_text() == Path("False/journal.jsonl").read_text()


@pytest.mark.parametrize(
    "values",
    [
        [1, "1", True, 1.0, None, "None"],
        [(1, 2), [1, 2], {"k": 1}, b"x", frozenset([1])],
        [Colour.RED, "RED", object(), object()],
        ["", "''", " ", "a\nb", "\u2028", "\ud800", "${env:HOME}", "</script>"],
    ],
    ids=["alike", "collections", "objects", "texts"],
)
def test_inputs_and_outputs_are_any_values_and_are_never_confused(values):
    class Delay:
        def reset(self):
            self.last = values[0]

        def step(self, letter):
            self.last, output = letter, self.last
            return output

    model = pysurmise.learn(Delay(), values)
    assert model.states == len(values)
    words = random_words(values, 30)
    for word, answer in zip(words, model.predict(words), strict=True):
        assert exactly(model(word)) == exactly(answer) == exactly(outputs_of(Delay(), word))


def test_outputs_that_change_afterwards_or_equal_nothing_are_named_as_they_were():
    class Stack:
        def reset(self):
            self.items = []

        def step(self, letter):
            if letter == "push" and len(self.items) < 2:
                self.items.append(0)
            replies = {
                "nan": [float("nan"), {"k": np.zeros(2)}],
                "error": KeyError(len(self.items)),
                "array": np.array(self.items),
            }
            return replies.get(letter, self.items)

    model = pysurmise.learn(Stack(), ["push", "nan", "error", "array"])
    assert (
        repr(model(["array", "push", "push", "nan", "error"]))
        == "[[], [0], [0, 0], [nan, {'k': array([0., 0.])}], KeyError(2)]"
    )


def test_a_function_is_an_acceptor_whose_false_results_all_reject():
    for function in (lambda text: text and text.isdigit(), re.compile("[0-9]+").fullmatch):
        model = pysurmise.learn(function, accept=["42"], reject=["${env:NOT_SET}"], algebra=ASCII)
        assert model.export("regex") == "[0-9]+"
        assert (model("007"), model(""), model.predict(["1", "x"])) == (True, False, [True, False])


@pytest.mark.parametrize("result", ["INT", (False, "too long"), 2])
def test_a_result_that_is_no_verdict_is_not_taken_for_true(result):
    with pytest.raises(TypeError, match="labeller"):
        pysurmise.learn(lambda text: result, algebra=ASCII)


def test_a_labeller_gives_back_the_functions_own_values():
    def kind(text):
        return int if text.isdigit() else Colour.RED if text.isalpha() else None

    model = pysurmise.learn(kind, machine="labeller", algebra=ASCII, examples={"words": ["12", "ab"]})
    assert [model("5"), model("x"), model("?")] == [int, Colour.RED, None]
    assert pysurmise.find(model, label=int).isdigit()


def test_a_function_takes_listed_letters_or_those_of_any_algebra():
    model = pysurmise.learn(lambda word: sum(word) % 3 == 0, inputs=[1, 2, 10])
    assert (model.states, model([10, 2]), pysurmise.find(model, rejected=True) in ([1], [2], [10])) == (
        3,
        True,
        True,
    )
    assert pysurmise.learn(lambda text: text.endswith("ab"), inputs="ab").states == 3
    bits = {"kind": "bdd", "variables": ["req", "ack"]}
    model = pysurmise.learn(lambda word: all("ack" in it for it in word if "req" in it), algebra=bits)
    assert (model([["req", "ack"], []]), model([{"req"}])) == (True, False)


def test_arguments_come_as_keywords():
    class Till:
        def reset(self):
            pass

        def step(self, name, amount=0):
            return name == "PAY" and amount > 137

    amounts = {"kind": "intervals", "domain": "int", "min": 0, "max": 1000}
    model = pysurmise.learn(Till(), ["PAY", "HELP"], arguments={"PAY": {"amount": amounts}})
    word = [{"input": "PAY", "arguments": {"amount": amount}} for amount in (137, np.int64(138))]
    assert model([*word, "HELP"]) == [False, True, False]


def test_one_copy_runs_on_the_callers_thread_and_each_other_on_one_of_its_own():
    class Database(Lock):
        # SQLite refuses a call from another thread.
        def step(self, letter):
            connection.execute("SELECT 1")
            return super().step(letter)

    class Witness(Lock):
        def step(self, letter):
            threads.add((id(self), threading.get_ident()))
            return super().step(letter)

    connection, threads, before = sqlite3.connect(":memory:"), set(), threading.active_count()
    model = pysurmise.learn([Database(), Witness(), Witness()], "ab")
    connection.close()
    assert (model.states, model.summary["workers"], threading.active_count()) == (3, 3, before)
    assert len(threads) == len({thread for _, thread in threads}) == 2


def test_options_reach_the_pipeline_and_paths_are_the_working_folders():
    Path("words.txt").write_text("NaN\n")
    model = pysurmise.learn(
        lambda text: text == "NaN",
        algebra=ASCII,
        examples={"file": "words.txt"},
        learner={"kind": "mat-star"},
        seed=np.int64(7),
    )
    assert (model("NaN"), model.summary["learner"], model.summary["seed"]) == (True, "mat-star", 7)
    system = Table(20, ["a", "b", "c"], [0, 1])
    first = pysurmise.learn(system, system.inputs)
    again = pysurmise.learn(system, system.inputs, prior=[first], known_states=first.states)
    assert pysurmise.diff(first, again)["equivalent"]
    assert again.summary["curve"][0]["states"] == first.states > first.summary["curve"][0]["states"]


def test_any_oracle_and_any_pipeline_file_can_be_run():
    assert pysurmise.learn({"kind": "regex", "pattern": "a+b"}).summary["status"] == "exact"
    Path("here").mkdir()
    Path("here/judge.py").write_text("import sys; sys.exit(len(sys.stdin.read()) % 2)")
    oracle = {"kind": "command", "command": [sys.executable, "-S", "judge.py"]}
    pipeline = {"pipeline": "learn", "oracle": oracle, "algebra": {"kind": "equality", "values": ["a"]}}
    Path("here/even.json").write_text(json.dumps(pipeline))
    model = pysurmise.run("here/even.json", {"known_states": 2}, out="out")
    assert (model("aa"), model("a"), pysurmise.load("out").summary) == (True, False, model.summary)


def test_a_plugins_components_are_within_reach():
    library = binary().parent / "deps/libsurmise_frozen_1_4_dylib.so"
    pipeline = {"pipeline": "learn", "oracle": {"kind": "bell"}, "known_states": 1}
    with pytest.warns(pysurmise.SurmiseWarning):
        learned = pysurmise.learn({"kind": "bell"}, known_states=1, plugins=[library])
        assert learned("push") == pysurmise.run(pipeline, plugins=[library])("push") == ["ring"]


def test_a_violated_property_is_in_the_summary():
    with pytest.warns(pysurmise.SurmiseWarning, match="never"):
        model = pysurmise.learn(Lock(), "ab", properties={"never": 'always(not output("open"))'})
    assert model.summary["properties"][0]["word"] == ["a", "b", "a"]


@pytest.mark.parametrize(
    ("system", "options", "message"),
    [
        (Lock(), {}, "needs `inputs`"),
        (Lock, {"inputs": "ab"}, r"pass `Lock\(\)`"),
        ("pipeline.toml", {}, "cannot learn a `str`"),
        (Lock(), {"inputs": "aa"}, "listed twice"),
        (Lock(), {"inputs": "ab", "workers": 2}, "reset each other"),
        (Lock(), {"inputs": "ab", "resume": True}, "needs `out`"),
        (
            Lock(),
            {"inputs": "ab", "limits": {"querys": 1}},
            "option `limits.querys`\nhelp: did you mean `queries`",
        ),
        (Lock(), {"inputs": "ab", "seed": object()}, "option `seed`"),
        (Lock(), {"inputs": "ab", "plugins": ["missing.so"]}, "missing.so"),
        (asyncio.sleep, {}, "asynchronous"),
        (str.isdigit, {"accept": "42"}, "list of words"),
    ],
)
def test_a_mistake_is_named(system, options, message):
    with pytest.raises(pysurmise.InvalidError, match=message) as caught:
        pysurmise.learn(system, **options)
    assert "surmise-" not in str(caught.value)
