"""Evolutionary optimization of functions, workflow schedules and storage plans."""

from importlib import import_module
from typing import TYPE_CHECKING

from ._core import VERSION

__version__ = VERSION

if TYPE_CHECKING:
    from ._constraints import Constraint as Constraint
    from ._experiments import reproduce as reproduce
    from ._experiments import resume as resume
    from ._experiments import run as run
    from ._experiments import study as study
    from ._experiments import tune as tune
    from ._minimize import OptimizeResult as OptimizeResult
    from ._minimize import minimize as minimize
    from ._optimizer import Optimizer as Optimizer
    from ._optimizer import Trial as Trial
    from ._regressor import SymbolicRegressor as SymbolicRegressor
    from ._results import Figure as Figure
    from ._results import Result as Result
    from ._results import Table as Table
    from ._solvers import ScheduleResult as ScheduleResult
    from ._solvers import cloud as cloud
    from ._solvers import schedule as schedule
    from ._solvers import storage as storage
    from ._spaces import Bitstream as Bitstream
    from ._spaces import Chromosome as Chromosome
    from ._spaces import Permutation as Permutation
    from ._work import DarwinflowWarning as DarwinflowWarning
    from ._work import best_so_far as best_so_far
else:
    # Each name is imported when it is first used, so the command and the Snakemake plugin never wait for NumPy.
    _NAMES = {
        "_constraints": "Constraint",
        "_experiments": "reproduce resume run study tune",
        "_minimize": "OptimizeResult minimize",
        "_optimizer": "Optimizer Trial",
        "_regressor": "SymbolicRegressor",
        "_results": "Figure Result Table",
        "_solvers": "ScheduleResult cloud schedule storage",
        "_spaces": "Bitstream Chromosome Permutation",
        "_work": "DarwinflowWarning best_so_far",
    }
    _MODULES = {name: module for module, names in _NAMES.items() for name in names.split()}
    # `import *` must work without scikit-learn.
    __all__ = sorted(_MODULES.keys() - {"SymbolicRegressor"})

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(f".{_MODULES[name]}", __name__), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
