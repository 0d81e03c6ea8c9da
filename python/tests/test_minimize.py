import json
import os
import pickle
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import Bounds, LinearConstraint, NonlinearConstraint

import darwinflow as df

BOX = [(-5, 5)] * 3


def sphere(x):
    return float(((x - 1.3) ** 2).sum())


@pytest.mark.parametrize("algorithm", ["auto", "ga", "cma-es", "shade"])
def test_the_budget_is_spent_exactly_and_the_best_is_returned(algorithm):
    seen = []
    result = df.minimize(lambda x: seen.append(sphere(x)) or seen[-1], BOX, evaluations=450, algorithm=algorithm)
    assert len(seen) == result.nfev == 450 and result.success
    assert result.fun == min(seen) == sphere(result.x) == result["fun"] < 0.5
    assert result.tables["convergence"][-1]["best"] == result.fun


def test_one_seed_gives_the_answer_of_a_built_in_problem():
    ones = df.minimize(lambda c: 200 - c.bits.sum(), df.Bitstream(200), generations=10, seed=7)
    built_in = df.run({"seed": 7, "problem": {"kind": "onemax", "size": 200}}, generations=10)
    assert "".join(map(str, ones.x.bits)) == built_in.solution and ones.fun == built_in.best > 0

    reals = df.minimize(lambda x: x @ x, [(-5.12, 5.12)] * 4, population=30, generations=20, seed=7)
    built_in = df.run({"problem": {"kind": "sphere", "size": 4}}, population=30, generations=20, seed=7)
    assert reals.x.tolist() == built_in.solution


def test_one_seed_gives_the_answer_of_a_simulation_and_of_ask_and_tell(command):
    Path("s.toml").write_text("""
        seed = 3
        stop.evaluations = 40
        [simulation]
        command = ["awk", "-v", "a={a}", "-v", "b={b}", 'BEGIN {{ printf "%.17g", (a - 1) * (a - 1) + b }}']
        workers = 1
        recheck = false
        parameters = { a = { range = [-5, 5] }, b = { range = [1, 9], whole = true } }
    """)
    space = {"b": range(1, 10), "a": (-5, 5)}

    def fun(p):
        return (p["a"] - 1) * (p["a"] - 1) + p["b"]

    optimizer = df.Optimizer(space, evaluations=40, seed=3)
    for _ in range(40):
        optimizer = pickle.loads(pickle.dumps(optimizer))
        trial = optimizer.ask()
        optimizer = pickle.loads(pickle.dumps(optimizer))
        optimizer.tell(trial, fun(trial.x))
    x = df.minimize(fun, space, evaluations=40, seed=3).x
    assert x == optimizer.x == command("run", "s.toml")["best"]["parameters"] == df.run("s.toml").best["parameters"]


@pytest.mark.parametrize("settings", [{"window": 4, "algorithm": "cma-es"}, {"population": 10}])
def test_workers_change_nothing_but_the_speed(settings):
    def uneven(x):
        time.sleep(0.002 * (x[0] % 1))
        return sphere(x)

    def found(**more):
        return df.minimize(uneven, BOX, evaluations=80, **settings, **more).x.tolist()

    with ThreadPoolExecutor(3) as pool:
        assert found() == found(workers=2) == found(workers=pool) == found(executor=pool, workers=3)


def test_dask_serves_as_the_executor():
    from distributed import Client

    with Client(processes=False, n_workers=1, threads_per_worker=2, dashboard_address=None) as client:
        result = df.minimize(sphere, BOX, evaluations=60, executor=client.get_executor(), workers=2)
    assert result.fun == df.minimize(sphere, BOX, evaluations=60, window=4).fun


def test_a_vectorized_function_gives_the_same_answer():
    for space, one, many in [
        (BOX, sphere, lambda rows: ((rows - 1.3) ** 2).sum(axis=1)),
        (df.Permutation(9), lambda order: order[0] - order[1], lambda rows: rows[:, 0] - rows[:, 1]),
        (df.Bitstream(9, [(0, 1)]), lambda c: c.bits.sum() + c.constants[0], lambda c: c[0].sum(1) + c[1][:, 0]),
        ({"a": (0, 1), "b": range(5)}, lambda p: p["a"] + p["b"], lambda p: p["a"] + p["b"]),
    ]:
        plain = df.minimize(one, space, population=12, generations=9)
        assert df.minimize(many, space, population=12, generations=9, vectorized=True).data == plain.data


def test_a_function_that_takes_columns_for_points_is_refused_even_on_a_square():
    with pytest.raises(ValueError, match="a row for each point"):
        df.minimize(lambda x: (x**2).sum(axis=0), [(-1, 1)] * 10, vectorized=True, population=10, generations=0)


@pytest.mark.parametrize(
    "constraints",
    [
        df.Constraint(np.sum, lb=6),
        {"type": "ineq", "fun": lambda x, least: x.sum() - least, "args": (6,)},
        [{"type": "eq", "fun": lambda x: x.sum() - 6}],
        NonlinearConstraint(lambda x: x, 2, [3, 4, np.inf]),
        LinearConstraint(np.ones((1, 3)), 6, 9),
    ],
)
def test_each_form_of_constraint_moves_the_optimum(constraints):
    result = df.minimize(sphere, Bounds([-5] * 3, 5), constraints=constraints, evaluations=400)
    assert result.success and result.x == pytest.approx([2, 2, 2], abs=0.01)


def test_constraints_that_cannot_be_met_are_no_success():
    with pytest.warns(df.DarwinflowWarning, match="no point meets") as caught:
        result = df.minimize(sphere, BOX, constraints=df.Constraint(np.sum, lb=20), evaluations=150)
    assert not result.success and result.maxcv == pytest.approx(5, abs=0.1) and caught[0].filename == __file__


@pytest.mark.parametrize("settings", [{}, {"population": 40}])
def test_a_front_holds_only_points_that_none_beats(settings):
    result = df.minimize(lambda x: (x[0] ** 2, (x[0] - 2) ** 2), [(-5, 5)], objectives=2, evaluations=800, **settings)
    assert len(result.x) > 20 and -0.1 < result.x.min() < 0.1 and 1.9 < result.x.max() < 2.1
    assert result.fun[:, 0] == pytest.approx(result.x[:, 0] ** 2)
    assert not any((other < own).all() for own in result.fun for other in result.fun)
    assert result.figures["front"].png.startswith(b"\x89PNG")


def test_genomes_reach_their_optima():
    genome = df.Bitstream(bits=30, fields=[7, 7, 300], constants=[(-1, 1), (0, 100)])

    def missing(c):
        return c.bits.sum() + np.abs(c.fields - [6, 2, 200]).sum() + np.abs(c.constants - [0.25, 42]).sum()

    assert df.minimize(missing, genome, generations=300).fun < 0.01
    order = df.minimize(lambda order: np.abs(order - np.arange(12)).sum(), df.Permutation(12), target=0).x
    assert order.tolist() == list(range(12))
    both = df.minimize(lambda c: (c.bits.sum(), -c.bits.sum()), df.Bitstream(5), objectives=2, generations=5)
    assert both.fun[:, 0].tolist() == [0, 1, 2, 3, 4, 5]


def test_choices_may_be_any_objects_and_have_conditions():
    space = {"f": [min, max, None], "n": {"range": (1, 4), "whole": True, "when": {"f": max}}}
    seen = []
    result = df.minimize(lambda p: seen.append(p) or -p.get("n", 0), space, x0={"f": min})
    assert result.x == {"f": max, "n": 4} and seen[0] == {"f": min} and len(seen) == 6


@pytest.mark.parametrize("settings", [{}, {"population": 20}, {"workers": 2}])
def test_an_exception_comes_back_as_itself(settings):
    def fragile(x):
        if sphere(x) < 1:
            raise ZeroDivisionError("`options.force`")
        return sphere(x)

    with pytest.raises(ZeroDivisionError, match="`options.force`") as caught:
        df.minimize(fragile, BOX, **settings)
    assert "fragile" in str(caught.getrepr(style="native")) and 1 <= df.best_so_far().fun < 20


@pytest.mark.parametrize("settings", [{}, {"population": 20}])
def test_ctrl_c_in_a_long_evaluation_keeps_every_result(settings):
    seen = []

    def slow(x):
        if len(seen) == 7:
            threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()
            time.sleep(3600)
        seen.append(sphere(x))
        return seen[-1]

    with pytest.raises(KeyboardInterrupt) as caught:
        df.minimize(slow, BOX, **settings)
    result = caught.value.result
    assert result is df.best_so_far() and (result.fun, result.nfev, result.success) == (min(seen), 7, False)
    assert json.loads((result.save("kept") / "result.json").read_text())["x"] == result.x.tolist()


def test_failures_rank_last_and_are_counted():
    with pytest.warns(df.DarwinflowWarning, match="evaluations gave NaN"):
        result = df.minimize(lambda x: np.nan if x[0] > 0 else sphere(x), BOX, evaluations=200)
    assert result.x[0] <= 0 and result.failed > 0


@pytest.mark.parametrize(
    "fun, bounds, settings, words",
    [
        (sphere, [(5, -5)], {}, "lower end first"),
        (sphere, [(0, None)], {}, "finite"),
        (sphere, (0, 1), {}, "for each variable"),
        (sphere, [], {}, "nothing to search"),
        (sphere, {"a": [0, 1]}, {}, "a range or a choice"),
        (sphere, {"a": {"rang": (0, 1)}}, {}, "range"),
        (sphere, BOX, {"evaluatons": 5}, "did you mean `evaluations`"),
        (sphere, BOX, {"evaluations": 0}, "evaluations=0"),
        (sphere, BOX, {"x0": [9, 0, 0]}, "within the bounds"),
        (sphere, BOX, {"constraints": [np.sum]}, "where its limit is"),
        (sphere, BOX, {"algorithm": "nsga2"}, "one objective"),
        (sphere, BOX, {"workers": 0}, "workers"),
        (sphere, df.Permutation(5), {"algorithm": "cma-es"}, "choose ga"),
        (sphere, BOX, {"maximize": True}, "the negative"),
        (sphere, BOX, {"x0": [0, 0]}, "2 numbers for 3 bounds"),
        (sphere, [(1, 1), (0, 1)], {}, "variable 0 has equal bounds"),
        (sphere, {"a": np.array([1.0, 8.0])}, {}, "a range or a choice"),
        (lambda x: 1e200 * (1 + x @ x), BOX, {"evaluations": 20}, "not told apart"),
        (lambda x: None, BOX, {}, "returned None"),
        (lambda x: "1", BOX, {}, "returned '1'"),
        (lambda x: x[:2], BOX, {}, "objectives=2"),
        (lambda x: np.nan, BOX, {"evaluations": 30}, "no finite value"),
    ],
)
def test_bad_input_is_a_value_error_that_names_the_cause(fun, bounds, settings, words):
    with pytest.raises(ValueError, match=words):
        df.minimize(fun, bounds, **settings)


def test_an_optimizer_takes_results_in_any_order_and_each_once():
    optimizer = df.Optimizer(BOX, evaluations=300, window=5)
    assert optimizer.x is None
    for _ in range(60):
        for trial in reversed([optimizer.ask() for _ in range(5)]):
            optimizer.tell(trial, sphere(trial.x), at_most_zero=[2 - trial.x[0]])
    assert optimizer.x == pytest.approx([2, 1.3, 1.3], abs=0.05) and optimizer.maxcv == 0
    with pytest.raises(ValueError, match="awaits its result"):
        optimizer.tell(trial, 0, at_most_zero=[0])


def test_an_optimizer_that_an_earlier_release_pickled_goes_on():
    optimizer = pickle.loads((Path(__file__).parent / "optimizer-1.pickle").read_bytes())
    before = optimizer.fun
    for _ in range(60):
        trial = optimizer.ask()
        optimizer.tell(trial, (trial.x["a"] - 1) ** 2)
    assert trial.id > 70 and optimizer.fun <= before < 1e-3


def test_progress_is_shown_when_it_is_asked_for(capsys):
    df.minimize(lambda x: time.sleep(0.02) or sphere(x), BOX, evaluations=30, progress=True)
    assert "best" in capsys.readouterr().err
    df.minimize(sphere, BOX, evaluations=30)
    assert capsys.readouterr().err == ""


def test_a_range_may_end_in_a_numpy_number():
    assert df.minimize(lambda p: (p["n"] - 3) ** 2, {"n": (0, np.int64(8))}, evaluations=30).fun < 0.01


def test_a_function_may_reuse_its_array_and_change_its_point():
    kept = np.zeros(2)

    def reusing(x):
        kept[:] = x[0] ** 2, (x[0] - 2) ** 2
        return kept

    def shifting(x):
        x -= 3
        return x @ x

    front = df.minimize(reusing, [(-5, 5)], objectives=2, population=20, generations=10)
    assert np.allclose(front.fun[:, 0], front.x[:, 0] ** 2)
    limited = df.minimize(shifting, BOX, constraints=df.Constraint(lambda x: x, ub=1), population=20, generations=20)
    assert max(limited.x) <= 1


def test_a_pickle_does_not_see_later_changes_to_the_space():
    space = {"rule": ["x", "y", "z"]}
    optimizer = df.Optimizer(space)
    while trial := optimizer.ask():
        optimizer.tell(trial, ord(trial.x["rule"]))
    space["rule"].reverse()
    assert pickle.loads(pickle.dumps(optimizer)).x == {"rule": "x"}
