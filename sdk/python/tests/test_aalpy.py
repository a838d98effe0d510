import random

import pytest
from aalpy.SULs import AutomatonSUL, FunctionDecorator, PyClassSUL, RegexSUL
from aalpy.utils import bisimilar, generate_random_deterministic_automata
from systems import random_words

import pysurmise

pytestmark = pytest.mark.filterwarnings("ignore:.*evidence")


@pytest.mark.parametrize(("kind", "machine"), [("mealy", None), ("dfa", "acceptor"), ("moore", "labeller")])
@pytest.mark.parametrize("seed", range(3))
def test_each_kind_goes_there_and_back(kind, machine, seed):
    random.seed(seed)
    target = generate_random_deterministic_automata(kind, 8, 3, 3)
    model = pysurmise.learn(AutomatonSUL(target), target.get_input_alphabet(), machine=machine)
    learned = model.to_aalpy()
    assert type(learned) is type(target) and bisimilar(learned, target)
    assert all(state.prefix is not None for state in learned.states)


def test_each_pre_is_followed_by_one_post():
    class Strict(RegexSUL):
        is_open = False

        def pre(self):
            assert not self.is_open
            self.is_open, self.string = True, ""

        def post(self):
            assert self.is_open
            self.is_open = False

    for machine in ("mealy", "acceptor"):
        sul = Strict("(01)*")
        assert pysurmise.learn(sul, [0, 1], machine=machine, equivalence={"kind": "wp"}).states == 3
        assert not sul.is_open


def test_a_query_that_is_passed_over_is_named():
    class Cleaned(RegexSUL):
        def query(self, word):
            raise AssertionError

    with pytest.warns(pysurmise.SurmiseWarning, match=r"`Cleaned\.query` is not called"):
        assert pysurmise.learn(Cleaned("(01)*"), [0, 1], known_states=3).states == 3


def test_methods_are_inputs():
    class Door:
        is_open = False

        def set(self, is_open):
            self.is_open = is_open == "yes"

        def look(self):
            return self.is_open

    opens, looks = FunctionDecorator(Door.set, "yes"), FunctionDecorator(Door.look)
    model = pysurmise.learn(PyClassSUL(Door), [opens, FunctionDecorator(Door.set, "no"), looks])
    machine = model.to_aalpy()
    assert machine.execute_sequence(machine.initial_state, [looks, opens, looks]) == [False, None, True]


def test_a_symbolic_acceptor_goes_back_over_the_letters_that_are_named():
    model = pysurmise.learn({"kind": "regex", "pattern": r"\d+(\.\d+)?"})
    with pytest.raises(pysurmise.InvalidError, match="letters listed"):
        model.to_aalpy()
    dfa, words = model.to_aalpy("1٣.x"), [word for word in random_words("1٣.x", 300, 4) if word]
    assert [dfa.execute_sequence(dfa.initial_state, word)[-1] for word in words] == model.predict(words)
