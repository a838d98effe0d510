"""However a run ends, the caller learns why, no answer is lost, and no process stays."""

import itertools
import os
import pty
import random
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from pathlib import Path

import pytest
from systems import Counter, Lock, Table, exactly, outputs_of, random_words

import pysurmise
from pysurmise import _run

pytestmark = pytest.mark.filterwarnings("ignore:.*(evidence|keep growing|is kept|contradicted)")


class Failing(Table):
    def __init__(self, failure, after, outputs=("x", "y")):
        super().__init__(15, ["a", "b", "c"], outputs)
        self.failure, self.steps_left = failure, after

    def step(self, letter):
        self.steps_left -= 1
        if self.steps_left == 0:
            raise self.failure
        return super().step(letter)


@pytest.mark.parametrize("failure", [KeyError("k"), BrokenPipeError(), SystemExit(3), StopIteration()])
@pytest.mark.parametrize("on_a_thread", [False, True])
def test_an_exception_comes_back_as_itself(failure, on_a_thread):
    copies = [Failing(None, -1)] * on_a_thread + [Failing(failure, 50)]
    with pytest.raises(type(failure)) as caught:
        pysurmise.learn(copies, "abc")
    assert caught.value is failure
    assert traceback.extract_tb(failure.__traceback__)[-1].line == "raise self.failure"


@pytest.mark.parametrize("outputs", [(1, "1", None), (1, "1", Path("1"))])
def test_a_resumed_run_asks_nothing_twice_and_means_the_same_by_each_name(outputs):
    whole = pysurmise.learn(Failing(None, -1, outputs), "abc")
    with pytest.raises(KeyError):
        pysurmise.learn(Failing(KeyError(), whole.summary["symbols"] // 2, outputs), "abc", out="out")
    with pytest.raises(pysurmise.InvalidError, match="`resume=True`"):
        pysurmise.learn(Failing(None, -1, outputs), "abc", out="out")
    system = Failing(None, -1, outputs)
    model = pysurmise.learn(system, "abc", out="out", resume=True)
    assert -system.steps_left < 0.6 * whole.summary["symbols"]
    for word in random_words("abc"):
        assert exactly(model(word)) == exactly(outputs_of(system, word))
    with pytest.raises(pysurmise.InvalidError, match="another system"):
        pysurmise.learn(Lock(), "abc", out="out", resume=True)


def test_a_long_run_without_a_folder_keeps_its_answers(monkeypatch, caplog):
    monkeypatch.setattr(_run, "_SECONDS_WORTH_KEEPING", 0)
    monkeypatch.setattr(tempfile, "tempdir", os.getcwd())
    with pytest.raises(KeyError):
        pysurmise.learn(Failing(KeyError(), 500), "abc")
    kept = caplog.records[-1].args[0]
    assert pysurmise.learn(Failing(None, -1), "abc", out=kept, resume=True).summary["replayed"] > 0


def test_an_interrupt_gives_the_best_model_and_spares_a_finished_one():
    finished = pysurmise.learn(Lock(), "ab", out="out")
    with pytest.warns(pysurmise.SurmiseWarning, match="stopped early"):
        model = pysurmise.learn(Failing(KeyboardInterrupt(), 3000), "abc", out="out", fresh=True)
    assert model.summary["status"] == "stopped" and model.states > finished.states
    with pytest.warns(pysurmise.SurmiseWarning, match="unfinished"):
        assert len(model("abc")) == 3
    assert pysurmise.load("out").states == finished.states


def test_a_run_that_ends_before_it_has_a_model_raises():
    with pytest.raises(KeyboardInterrupt):
        pysurmise.learn(Failing(KeyboardInterrupt(), 1), "abc")
    with pytest.raises(pysurmise.Error, match="before it had a model"):
        pysurmise.learn(Failing(None, -1), "abc", limits={"queries": 1})


def test_a_limit_gives_the_best_model():
    with pytest.warns(pysurmise.SurmiseWarning, match="stopped early"):
        assert pysurmise.learn(Counter(), ["push", "pop"], limits={"states": 9}).states > 2


def test_chance_in_the_system_is_an_error():
    rng = random.Random(0)
    with pytest.raises(pysurmise.Error, match="determin"):
        pysurmise.learn(lambda word: rng.random() < 0.5, inputs="ab")


ENDLESS = """
import pathlib, time, pysurmise, systems

class Slow(systems.Counter):
    def step(self, letter):
        self.calls = getattr(self, "calls", 0) + 1
        if self.calls == 200:
            pathlib.Path("ready").touch()
            time.sleep(600)
        return super().step(letter)

print(pysurmise.learn(Slow(), ["push", "pop"], out="out").summary["status"])
"""


def start(program, **streams):
    paths = os.pathsep.join([str(Path(__file__).parent), *sys.path])
    environment = os.environ | {"PYTHONPATH": paths, "TMPDIR": os.getcwd()}
    return subprocess.Popen(
        [sys.executable, "-Bc", program], env=environment, start_new_session=True, **streams
    )


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_anything_running_here():
    def is_here(process):
        try:
            return process.name != str(os.getpid()) and (process / "cwd").samefile(".")
        except OSError:
            return False

    return any(map(is_here, Path("/proc").glob("[0-9]*")))


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_in_the_midst_of_a_call_keeps_the_model_and_leaves_no_process(blow):
    with start(ENDLESS, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        wait_until(Path("ready").exists)
        os.killpg(child.pid, blow)
        assert child.stdout.read() == (b"stopped\n" if blow == signal.SIGINT else b"")
    wait_until(lambda: not is_anything_running_here())
    with pytest.warns(pysurmise.SurmiseWarning, match="unfinished"):
        assert pysurmise.load("out").summary["status"] == "stopped"


def test_a_terminal_shows_progress():
    program = ENDLESS.replace("self.calls == 200", "time.sleep(0.01)")
    screen, terminal = pty.openpty()
    with start(program, stdout=terminal, stderr=terminal) as child, open(screen, "rb", 0) as shown:
        os.close(terminal)
        texts = itertools.accumulate(iter(lambda: shown.read(1000), b""))
        assert any(b"\rsurmise: " in text and b" queries [" in text for text in texts)
        child.send_signal(signal.SIGINT)
        assert child.wait() == 0


def test_a_deep_temporary_folder_still_has_room_for_a_socket(monkeypatch):
    deep = Path("deep" * 40).absolute()
    deep.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(deep))
    assert pysurmise.learn(Lock(), "ab").states == 3
