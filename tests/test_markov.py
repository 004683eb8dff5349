import itertools
import math

import numpy as np
import pytest
from helpers import CLINIC, refusal, run, write

import cws

ROUNDING = 1e-9
OBSERVED = ["normal", "cold", "dizzy"]


def symbols_of(sequences):
    return [[symbol for symbol, _ in pairs] for pairs in sequences]


def test_the_clinic():
    clinic = cws.HMM.load(CLINIC)
    assert clinic.decode(OBSERVED) == (["healthy", "healthy", "fever"], pytest.approx(0.01512))
    assert clinic.likelihood(OBSERVED) == pytest.approx(0.03628)
    assert run("hmm", "likelihood", "-m", CLINIC, stdin="normal cold dizzy").stdout == "0.03628\n"
    assert run("tag", "-m", CLINIC, stdin="normal cold dizzy").stdout == "normal/healthy cold/healthy dizzy/fever\n"


@pytest.mark.parametrize("order", [1, 2])
def test_against_enumeration(order):
    hmm, observed = cws.HMM.random(2, "abc", order), [0, 2, 2, 1, 0]
    start, first, emissions, second = hmm.parameters
    joint = {}
    for path in itertools.product(range(2), repeat=5):
        moves = [
            second[path[t - 2 : t + 1]] if order == 2 and t > 1 else first[path[t - 1 : t + 1]] for t in range(1, 5)
        ]
        joint[tuple(hmm.states[state] for state in path)] = (
            start[path[0]] * math.prod(moves) * emissions[path, observed].prod()
        )
    best, symbols = max(joint, key=joint.get), ["abc"[symbol] for symbol in observed]
    assert hmm.likelihood(symbols) == pytest.approx(sum(joint.values()), rel=ROUNDING)
    assert hmm.decode(symbols) == (list(best), pytest.approx(joint[best], rel=ROUNDING))
    assert cws.load(hmm.as_model()).tag(symbols) == list(best)


@pytest.mark.parametrize("order", [1, 2])
def test_counting_recovers_the_parameters(order):
    truth = cws.HMM.load(CLINIC) if order == 1 else cws.HMM.random(2, "abc", 2)
    found = cws.HMM.count(truth.sample(5, 50_000, seed=1), order)
    states = [found.states.index(name) for name in truth.states]
    symbols = [found.symbols.index(name) for name in truth.symbols]
    for table, expected, axes in zip(
        found.parameters, truth.parameters, ([states], [states] * 2, [states, symbols], [states] * 3), strict=True
    ):
        assert expected is None or table[np.ix_(*axes)] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("order", [1, 2])
def test_baum_welch_never_lowers_the_likelihood(order):
    sequences, history = symbols_of(cws.HMM.load(CLINIC).sample(20, 100)), []
    fitted = cws.HMM.random(2, OBSERVED, order).fit(sequences, 40, report=history.append)
    assert (
        np.diff([*history, sum(fitted.log_likelihoods(sequences))]).min() > -ROUNDING and history[-1] > history[0] + 10
    )


def test_baum_welch_agrees_with_hmmlearn():
    peer = pytest.importorskip("hmmlearn.hmm").CategoricalHMM(2, n_iter=15, tol=-1, init_params="")
    sequences, start = symbols_of(cws.HMM.load(CLINIC).sample(20, 100)), cws.HMM.random(2, OBSERVED)
    peer.startprob_, peer.transmat_, peer.emissionprob_ = (table.copy() for table in start.parameters[:3])
    peer.fit([[start.symbols.index(symbol)] for symbol in itertools.chain(*sequences)], [20] * 100)
    for ours, theirs in zip(
        start.fit(sequences, 15, -1).parameters, (peer.startprob_, peer.transmat_, peer.emissionprob_), strict=False
    ):
        assert ours == pytest.approx(theirs, abs=1e-8)  # fifteen steps of rounding


def test_sample_then_fit_on_the_command_line(folder):
    sampled = run("hmm", "sample", "-m", CLINIC, "-n", 300, "--seed", 4).stdout
    assert sampled == run("hmm", "sample", "-m", CLINIC, "-n", 300, "--seed", 4).stdout
    run("hmm", "fit", "-o", "counted.json", stdin=sampled)
    run(
        "hmm",
        "fit",
        "-m",
        "counted.json",
        "-o",
        "tuned.json",
        stdin=sampled.replace("/healthy", "").replace("/fever", ""),
    )
    assert cws.HMM.load("tuned.json").likelihood(OBSERVED) == pytest.approx(0.036, abs=0.01)
    assert run("hmm", "likelihood", "-m", CLINIC, stdin="cold " * 2000).stdout.partition("e")[2].startswith("-8")


@pytest.mark.parametrize("kind", ["hmm1", "hmm2"])
def test_a_trained_segmenter_is_the_classic_hmm(kind, trained, tmp_path):
    trained(kind, textbook=True).save(tmp_path / "m")
    hmm = cws.HMM.load(tmp_path / "m")
    for text in ("我们明天去北京参加会议。", "商品的价格比去年低"):
        tags = "".join(
            "S" if len(word) == 1 else "B" + "M" * (len(word) - 2) + "E" for word in cws.load(tmp_path / "m").cut(text)
        )
        assert "".join(hmm.decode(text)[0]) == tags


def test_bad_input(folder):
    assert "line 2: the model has no symbol 'sneeze'" in refusal("tag", "-m", CLINIC, stdin="cold\ncold sneeze\n")
    write("bad.json", '{"start": {"a": 1}, "transitions": {"a": {"a": 0.9}}, "emissions": {"a": {"x": 1}}}')
    assert "bad.json: transitions[a] sums to 0.9, not 1" in refusal("hmm", "sample", "-m", "bad.json")
    never = cws.HMM([1, 0], [[1, 0], [0, 1]], [[1, 0], [0, 1]], states=["a", "b"], symbols=["x", "y"])
    assert never.likelihood(["x", "y"]) == 0
    with pytest.raises(cws.InputError, match="no chance"):
        never.decode(["x", "y"])
