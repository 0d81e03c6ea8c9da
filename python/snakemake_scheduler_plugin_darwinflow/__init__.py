"""`snakemake --scheduler darwinflow`.

Snakemake imports every plugin whenever it starts, so the rest is imported only once this one is chosen.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Optional

from snakemake_interface_scheduler_plugins.base import SchedulerBase
from snakemake_interface_scheduler_plugins.settings import SchedulerSettingsBase

DISK_LIMIT = "The most space that temp() files may take at once, such as 200GB. Jobs that would pass it wait."


@dataclass
class SchedulerSettings(SchedulerSettingsBase):  # type: ignore[misc]
    # Snakemake makes the flag from this annotation, and knows only this spelling of it.
    disk_limit: Optional[str] = field(default=None, metadata={"help": DISK_LIMIT, "metavar": "SIZE"})  # noqa: UP045


class Scheduler(SchedulerBase):  # type: ignore[misc]
    def __post_init__(self) -> None:
        from snakemake_interface_common.exceptions import WorkflowError

        from darwinflow import _core

        from .run import Run

        stated = self.settings and self.settings.disk_limit
        try:
            self._limit = _core.parse_bytes(str(stated)) if stated else None
        except ValueError as error:
            raise WorkflowError(f"--scheduler-darwinflow-disk-limit: {error}") from None
        self._run: Run | None = None
        try:
            workflow = self.dag.workflow
            # A job's own Snakemake process has nothing to plan.
            if workflow.is_main_process and not workflow.dryrun and not workflow.touch:
                self._run = Run(self.dag, self._limit, self.logger)
        except Exception as error:
            self._hand_back(error)

    def select_jobs(
        self,
        selectable_jobs: Sequence[Any],
        remaining_jobs: Sequence[Any],
        available_resources: Mapping[str, int | str],
        input_sizes: Mapping[Any, int | None],
    ) -> Sequence[Any] | None:
        """`None` leaves the choice to Snakemake's greedy scheduler."""
        try:
            return self._run.select(selectable_jobs, remaining_jobs, available_resources) if self._run else None
        except (KeyboardInterrupt, SystemExit):
            raise
        # A panic of the engine is no `Exception`.
        except BaseException as error:
            self._hand_back(error)
            return None

    def _hand_back(self, error: BaseException) -> None:
        self._run = None
        limit = ", which does not keep to the disk limit" if self._limit else ""
        self.logger.warning(f"darwinflow cannot plan this run ({error!r}). Snakemake's own scheduler goes on{limit}.")
