"""Small systems for the tests to learn."""

import random


class Lock:
    """Opens on `a b a`, and counts its calls."""

    def __init__(self):
        self.resets = self.steps = 0

    def reset(self):
        self.resets += 1
        self.recent = ""

    def step(self, letter):
        self.steps += 1
        self.recent = (self.recent + letter)[-3:]
        return "open" if self.recent == "aba" else "shut"


class Table:
    """A random Mealy machine over any values."""

    def __init__(self, states, inputs, outputs, seed=0):
        rng = random.Random(seed)
        self.inputs = inputs
        self.rows = [[(rng.randrange(states), rng.choice(outputs)) for _ in inputs] for _ in range(states)]

    def reset(self):
        self.state = 0

    def step(self, letter):
        self.state, output = self.rows[self.state][self.inputs.index(letter)]
        return output


class Counter:
    """Has no finite model, so its run goes on until it is stopped."""

    def reset(self):
        self.depth = 0

    def step(self, letter):
        self.depth += 1 if letter == "push" else -1
        return self.depth == 0


def outputs_of(system, word):
    system.reset()
    return [system.step(letter) for letter in word]


def random_words(letters, count=200, longest=12):
    rng = random.Random(1)
    return [rng.choices(letters, k=rng.randint(0, longest)) for _ in range(count)]


def exactly(values):
    """`==` takes 1 for True."""
    return [(type(value), value) for value in values]
