import math

import numpy as np
import pandas as pd
import polars as pl
import pytest

import pysurmise

NAMES = ["pressure", "flow"]


def recordings(count=40, seed=0):
    """A trace is faulty if its flow has a peak."""
    rng = np.random.default_rng(seed)
    samples, is_faulty = rng.normal(size=(count, 2, 30)), rng.permutation(count) % 2 == 1
    samples[is_faulty, 1, 10:14] += 12
    return samples, is_faulty


def frame_of(samples):
    """Its traces' names do not sort in their order."""
    rows = [(f"r{-n % 97}", t, *it) for n, trace in enumerate(samples) for t, it in enumerate(trace.T)]
    return pd.DataFrame(rows, columns=["trace", "time", *NAMES])


@pytest.mark.parametrize(
    "kinds",
    [(False, True), (0, 1), (0.0, 1.0), ("ok", "NA"), ("1", "1.0"), ("a", " a"), ('a,"b"', "x\ny"), (1, "1")],
)
def test_an_array_gives_back_its_own_labels_in_its_own_order(kinds):
    (samples, is_faulty), (new, expected) = recordings(), recordings(25, seed=1)
    model = pysurmise.classify(samples, [kinds[it] for it in is_faulty.tolist()])
    model.save("m.json")
    for copy in (model, pysurmise.load("m.json")):
        assert list(map(repr, copy.predict(new))) == [repr(kinds[it]) for it in expected.tolist()]


def test_every_form_of_the_same_samples_gives_the_same_formula():
    samples, labels = recordings()
    frame = frame_of(samples)
    by_trace = pd.Series(labels, index=frame.trace.unique())
    labelled = frame.assign(label=frame.trace.map(by_trace))
    labelled.assign(label=labelled.label.astype(str).str.lower()).to_csv("all.csv", index=False)
    dated = labelled.set_index(pd.Timestamp("2026-01-01", tz="UTC") + pd.to_timedelta(frame.time, unit="s"))
    parts = [part.drop(columns="trace") for _, part in frame.groupby("trace", sort=False)]
    forms = [
        (samples.tolist(), labels),
        (frame, labels),
        (frame, by_trace.sort_index()),
        (frame, by_trace.to_dict()),
        (frame, labelled.label),
        (labelled, None),
        (labelled.rename(columns={"label": "broken"}), "broken"),
        (labelled.set_index(["trace", "time"]), None),
        (dated.drop(columns="time").rename_axis("when"), None),
        (pl.DataFrame(labelled.to_dict("list")), None),
        (parts, labels),
        ([part for _, part in frame.groupby("trace", sort=False)], labels.reshape(-1, 1)),
        (dict(zip(by_trace.index, parts, strict=True)), by_trace.to_dict()),
        (frame.set_index(["trace", "time"]).rename_axis(["unit", "cycle"]), labels),
        (frame.assign(time=dated.index).rename(columns={"time": "created_at"}), labels),
        (pd.Series(list(samples)), labels),
    ]
    expected = pysurmise.classify(samples, labels, signals=NAMES).export("stl")
    assert "flow" in expected and pysurmise.classify("all.csv").export("stl") == expected
    for form, its_labels in forms:
        model = pysurmise.classify(form, its_labels, signals=NAMES)
        assert model.export("stl") == expected
        assert model.predict(form) == model.predict(samples) == labels.tolist()


def test_a_series_of_labels_goes_by_its_index_or_is_refused():
    samples, labels = recordings()
    frame = frame_of(samples).assign(trace=np.repeat(range(40), 30))
    of_rows, backwards = pd.Series(np.repeat(labels, 30)), frame.sort_values("trace", ascending=False)
    for part, its_labels in [
        (frame[frame.trace > 2], of_rows),
        (frame, of_rows[::-1]),
        (backwards, of_rows.loc[backwards.index]),
        (backwards, pd.Series(labels).sort_values()),
    ]:
        assert pysurmise.classify(part, its_labels, signals=NAMES).predict(samples) == labels.tolist()
    for part, its_labels in [(backwards, of_rows), (frame, pd.Series(labels, index=range(1, 41)))]:
        with pytest.raises(pysurmise.InvalidError, match="index of `labels`"):
            pysurmise.classify(part, its_labels)


def test_labels_that_are_equal_are_one_class():
    samples, labels = recordings()
    assert pysurmise.classify(samples, labels * 1, test=(samples, labels * 1.0)).summary["error"] == 0


@pytest.mark.filterwarnings("ignore:.*`t`")
def test_times_of_every_kind_are_read_in_seconds():
    x, dates = np.arange(10) == 5, pd.date_range("2026-01-01", periods=10, freq="min", unit="ns")
    durations = dates - dates[0]
    for samples in [
        {"time": dates.to_numpy(), "x": x},
        {"time": durations.to_numpy(), "x": x},
        pd.DataFrame({"t": np.arange(10) * 2, "x": x}, index=dates),
        pd.DataFrame({"x": x}, index=durations.rename("time_ms")),
        pd.DataFrame({"x": x}, index=dates.to_period()),
        pd.DataFrame({"ds": dates, "x": x}),
        [pd.Series(x, index=dates, name="x")] * 2,
    ]:
        assert pysurmise.monitor("x < 0.5", samples, violations=True)[0]["start"] == 300


def test_options_a_test_set_gaps_and_uneven_lengths():
    samples, labels = recordings()
    ragged = [trace[1, : 20 + number % 10].copy() for number, trace in enumerate(samples)]
    ragged[3][5] = np.nan
    test, test_labels = recordings(10, seed=2)
    with pytest.warns(pysurmise.SurmiseWarning) as caught:
        model = pysurmise.classify(
            ragged,
            labels,
            test=(test[:, 1], test_labels),
            data={"step": 0.1},
            classifier={"kind": "stl-forest"},
        )
    assert all(it.filename == __file__ and "surmise-" not in str(it.message) for it in caught)
    assert (model.summary["status"], model.summary["error"]) == ("tested", 0)
    assert model.predict(test[:, 1, :29]) == test_labels.tolist()


def test_an_envelope_and_windows_go_along_a_recording():
    rng = np.random.default_rng(0)
    healthy = pd.DataFrame({"time": range(600), "x": rng.normal(size=600)})
    is_fault = healthy.time % 200 >= 150
    faulty = healthy.assign(x=healthy.x + 30 * is_fault)
    envelope = pysurmise.classify(healthy, classifier={"kind": "stl-envelope"})
    assert envelope.predict(faulty)[:151] == ["normal"] * 150 + ["anomaly"]
    assert "x" in envelope.evaluate(faulty)[150]["because"]
    mixed = pd.concat([faulty.assign(trace="b"), healthy.assign(trace="a")]).sample(frac=1, random_state=0)
    in_order = mixed.sort_values(["trace", "time"])
    beside = [
        rows.assign(label=envelope.predict(rows)).set_index(["trace", "time"]) for rows in (mixed, in_order)
    ]
    assert beside[0].sort_index().equals(beside[1])
    events = pd.DataFrame({"start": [150, 350, 550], "end": [199, 399, 599], "label": "fault"})
    for labels, data, fault in ((is_fault, {}, True), (None, {"events": events}, "fault")):
        model = pysurmise.classify(faulty, labels, data={"window": 10, "stride": 10, **data})
        assert [it == fault for it in model.predict(faulty)] == is_fault[::10].tolist()


def test_monitor_agrees_with_numpy():
    samples, _ = recordings()
    lines = pysurmise.monitor("always[5,20](flow < 6)", samples, signals=NAMES)
    assert [line["robustness"] for line in lines] == pytest.approx(6 - samples[:, 1, 5:21].max(axis=1))
    assert pysurmise.monitor("always(x0 <= 0.1)", np.full(20, 0.1, np.float32))[0]["holds"]
    table = {"time": [0, 1, 2, 3], "x": np.array([0, 5, 7, 0])}
    (violation,) = pysurmise.monitor("x < 4", table, violations=True)
    assert (violation["start"], violation["end"], violation["robustness"]) == (1, 2, -3)
    assert pysurmise.monitor("prev(-x > 1)", table, series=True)[0]["robustness"] == math.inf


def test_a_mistake_is_placed_in_the_callers_terms():
    samples, labels = recordings()
    model, spoilt = pysurmise.classify(samples, labels), samples.copy()
    spoilt[7, 0, 3] = np.inf
    for call, message in [
        (lambda: pysurmise.classify(spoilt, labels), "trace 7, sample 3"),
        (lambda: pysurmise.classify(frame_of(spoilt), labels), "row 213"),
        (lambda: pysurmise.classify(samples, labels[1:]), "39 labels for 40 traces"),
        (lambda: pysurmise.classify(samples[None], [1]), "not signals × samples"),
        (lambda: pysurmise.classify(pd.DataFrame(samples[:, 0]), labels), "to_numpy"),
        (lambda: pysurmise.classify([], []), "an array of"),
        (lambda: model.predict(samples[:, :1]), "has 1 signals"),
        (lambda: model.predict(samples[0]), "has 1 signals"),
        (lambda: pysurmise.monitor("x0 < 1", samples, serie=True), "unknown option `serie`"),
        (lambda: model(samples), "predict"),
        (lambda: pysurmise.monitor("x0 <", samples), "formula"),
    ]:
        with pytest.raises(pysurmise.InvalidError, match=message):
            call()
    with pytest.warns(pysurmise.SurmiseWarning, match="swapaxes"):
        pysurmise.classify(samples.swapaxes(1, 2), labels)
    with pytest.warns(pysurmise.SurmiseWarning, match="30 traces × 1 signals × 2 samples"):
        pysurmise.monitor("x0 < 9", samples[0].T)
