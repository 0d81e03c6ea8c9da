import numpy as np
import pandas as pd
import pytest
import sympy
from sklearn.utils.estimator_checks import check_estimator

import darwinflow as df


@pytest.mark.filterwarnings("ignore::darwinflow.DarwinflowWarning")
def test_it_is_a_scikit_learn_estimator():
    check_estimator(df.SymbolicRegressor(evaluations=1500, population=100))


def test_it_finds_a_law_in_columns_of_any_name():
    table = pd.DataFrame(np.random.default_rng(1).uniform(1, 5, (100, 3)), columns=["y", "S", "1"])
    target = 3 * table["y"] * table["S"] ** 2 / table["1"]
    with pytest.warns(df.DarwinflowWarning, match="`x1`"):
        model = df.SymbolicRegressor().fit(table, target)
    y, s, x1 = sympy.symbols("y S x1")
    assert model.sympy() == 3 * y * s**2 / x1
    assert model.predict(table * 2) == pytest.approx(4 * target)


def test_it_gives_the_formula_of_the_command_line(command):
    table = pd.read_csv("datasets/pendulum.csv")
    inputs = table.drop(columns="period")
    model = df.SymbolicRegressor(evaluations=5000, random_state=4).fit(inputs, table["period"])
    theirs = command("regress", "datasets/pendulum.csv", "--target=period", "--evaluations=5000", "--seed=4")
    assert model.formula_ == theirs["formula"]
    assert model.score(inputs, table["period"]) == pytest.approx(theirs["train_r2"])
