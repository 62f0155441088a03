"""From measurements to every number that a report states."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from gpkit.arrays import Indices, Mask
from gpkit.calibration import history
from gpkit.calibration.advice import Advice, advise
from gpkit.calibration.assess import NO_READING, assess, fit_to
from gpkit.calibration.budget import Budget
from gpkit.calibration.checks import Checks, check
from gpkit.calibration.conformity import VERDICTS, Specification, specify
from gpkit.calibration.curve import Calibration
from gpkit.calibration.detection import Limits, limits
from gpkit.calibration.equation import Equation, simplest
from gpkit.calibration.job import Job
from gpkit.calibration.measurements import Measurements
from gpkit.calibration.previous import Change, change_since
from gpkit.calibration.roles import assign_roles
from gpkit.calibration.stage import Stage
from gpkit.calibration.structure import StageName
from gpkit.derived import settling
from gpkit.errors import InputError
from gpkit.prediction import GPWarning, Prediction


@dataclass(frozen=True, eq=False)
class Result:
    data: Measurements
    specification: Specification
    stages: tuple[Stage, ...]  # oldest first

    @property
    def last(self) -> Stage:
        """The instrument as it is now. The verdict and the curve are this stage's."""
        return self.stages[-1]

    @property
    def names(self) -> tuple[StageName, ...]:
        return self.data.structure.stages

    @property
    def verdict(self) -> str | None:
        return self.last.verdict

    @property
    def whole_range_verdict(self) -> str | None:
        """With the simultaneous band as the curve's guard band."""
        if not (self.verdict and self.last.stated):
            return self.verdict
        return VERDICTS[max(VERDICTS.index(self.verdict), self.last.stated.simultaneous_grade)]

    @property
    def current(self) -> list[int]:
        """The stages of the latest calibration. The others are its history."""
        return [at for at, name in enumerate(self.names) if name.date == self.names[-1].date]

    @property
    def budgets(self) -> list[Budget]:
        """Of every result that is stated."""
        curve = [each.budget for each in (stated.points, stated.span)] if (stated := self.last.stated) else []
        return [budget for at in self.current if (budget := self.stages[at].budget)] + curve

    def rows(self, stage: int) -> Indices:
        """The positions in `data` of a stage's own rows."""
        return np.flatnonzero(self.data.structure.stage == stage % len(self.stages))

    @cached_property
    def excluded(self) -> dict[str, Indices]:
        """Positions in `data`, by reason."""
        found: dict[str, list[int]] = {}
        for at, stage in enumerate(self.stages):
            for why, rows in stage.excluded.items():
                found.setdefault(why, []).extend(self.rows(at)[rows])
        return {why: np.sort(found[why]) for why in ("outlier", "user", "missing") if why in found}

    @cached_property
    def used(self) -> Mask:
        return ~np.isin(np.arange(len(self.data.y)), np.concatenate([[], *self.excluded.values()]))

    @property
    def used_now(self) -> Mask:
        """Of the latest calibration's readings."""
        return self.used[np.isin(self.data.structure.stage, self.current)]

    @cached_property
    def drift(self) -> history.Drift | None:
        """From the end of the calibration before to the start of this one, so that no adjustment counts."""
        first = self.current[0]
        seconds = (self.names[first].date or 0.0) - (self.names[first - 1].date or 0.0)
        return history.drift(self.stages[first - 1], self.stages[first], seconds) if first else None

    @property
    def serial(self) -> str:
        """One job serves a whole fleet, so its serial number cannot be each sensor's."""
        return (
            self.data.serial if self.data.sensor else self.specification.job.item.serial or self.data.serial
        )

    @property
    def may_have_equation(self) -> bool:
        """A log against time is no instrument's characteristic."""
        data, is_drift = self.data, self.specification.roles.is_drift
        return bool(self.last.stated) and len(data.inputs) == 1 and not (is_drift or data.inputs[0].is_date)

    @cached_property
    def equation(self) -> Equation | None:
        """The one that was asked for, or else the simplest that stays within U."""
        stage, stated = self.last, self.last.stated
        if self.specification.job.is_least_squares or not (stated and self.may_have_equation):
            return stage.equation
        return simplest(replace(stage.data, transform={}), stage.used, stated.calibration, stated.grid)

    @cached_property
    def limits(self) -> Limits | None:
        alpha, calibration = self.specification.job.limits, self.last.calibration
        if not alpha:
            return None
        if not calibration or len(self.data.inputs) > 1 or calibration.roles.reading != "y":
            raise InputError("--limits needs a curve of the signal, as y, against the amount, as the only x.")
        if calibration.model.x_range[0][0] < 0:
            raise InputError("--limits needs amounts of 0 or more in x.")
        with quietly():
            return limits(calibration, alpha)

    @cached_property
    def settling(self) -> Prediction | None:
        within, calibration = self.specification.job.settled_within, self.last.calibration
        if not within:
            return None
        if not calibration or len(self.data.inputs) > 1:
            raise InputError("--settled-within needs a curve against time, as the only x.")
        return settling(calibration.model, self.last.data.x[self.last.used], within)

    @cached_property
    def change(self) -> Change | None:
        job, found = self.specification.job, self.stages[self.current[0]]
        with quietly():
            return (
                change_since(Path(job.previous), found, self.serial, self.names[-1].day)
                if job.previous
                else None
            )

    @cached_property
    def checks(self) -> Checks | None:
        stage, chosen = self.last, self.specification.job.model
        if not stage.stated:
            return None
        calibration, rivals = stage.stated.calibration, {}
        with quietly():
            for name, kind in (("flexible", "auto"), ("line", "line"), ("quadratic", "quadratic")):
                with suppress(InputError):  # too few distinct points for this kind of curve
                    is_stated = chosen == kind or (chosen, kind) == ("gp", "auto")
                    rivals[name] = calibration.model if is_stated else fit_to(stage.data, stage.used, kind)
            flexible = stage.stated.span
            if rivals.get("flexible", calibration.model) is not calibration.model:
                rules = calibration.uncertainties.without("misfit")
                flexible = replace(calibration, model=rivals["flexible"], uncertainties=rules).at(flexible.x)
            return check(calibration, flexible, rivals if "flexible" in rivals else {})

    @cached_property
    def advice(self) -> Advice | None:
        stage, stated = self.last, self.last.stated
        if not stated:
            return None

        def without(rows: Indices) -> Calibration:
            weighted = replace(stage.data, noise_sd=stated.calibration.model.given_noise)
            fewer = stage.used & ~np.isin(np.arange(len(stage.used)), rows)
            return replace(stated.calibration, model=fit_to(weighted, fewer, self.specification.job.model))

        with quietly():
            return advise(stated.calibration, stated.span, without)


def calibrate(data: Measurements, job: Job) -> Result:
    wanted = data.is_complete & ~np.isin(data.lines, job.exclude)
    if not wanted.any():
        raise InputError(NO_READING)
    columns = data.inputs[0], data.output, data.x[wanted, 0], data.y[wanted]
    specification = specify(job, assign_roles(*columns, job), *columns)
    stages = []
    for at, name in enumerate(data.structure.stages):
        own = data.take(np.flatnonzero(data.structure.stage == at))
        if at + 1 < len(data.structure.stages):
            own = replace(own, asked=own.asked[:0])  # only the last stage's curve is stated
        try:
            with quietly():
                stages.append(assess(own, specification))
        except InputError as error:
            raise InputError(f"{name}: {error}" if len(data.structure.stages) > 1 else str(error)) from None
    result = Result(data, specification, tuple(stages))
    _ = result.limits, result.settling, result.change  # each refuses now what it cannot answer
    return result


@contextmanager
def quietly() -> Iterator[None]:
    """Each of the model's warnings is a finding too, and the report states those."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", GPWarning)
        yield
