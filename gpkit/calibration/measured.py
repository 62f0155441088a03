"""Each set point's result, straight from its readings."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from gpkit.arrays import Array, Indices, Mask
from gpkit.calibration import repeats
from gpkit.calibration.budget import Term
from gpkit.calibration.conformity import Specification
from gpkit.calibration.measurements import Measurements
from gpkit.calibration.points import as_written, is_logarithmic
from gpkit.calibration.proportional import Scatter, weigh_proportional
from gpkit.calibration.set_points import SetPoints, joined, means
from gpkit.calibration.structure import FALLING, RISING
from gpkit.calibration.uncertainties import Uncertainty, profile_of, rectangular

MISMATCH = 1e-3  # below this p-value the readings overrule a standard deviation that was given
BY_CHANCE, LIKELY, SURE = 0.01, 0.25, 0.9  # probabilities
DECADES, TENFOLD = 30, 10  # ratios of the largest set point to the least, and of their scatter
ENOUGH_DOF = 4  # with fewer from the repeats, the scatter about a curve says more
MAX_WEIGHED = 2000  # readings; with more, each point shows its own scatter well enough


@dataclass(frozen=True, eq=False)
class MeasuredPoints:
    """One for each set point and direction. `data` holds the readings that are used, and no others."""

    data: Measurements
    labels: SetPoints
    specification: Specification

    @cached_property
    def point(self) -> Indices:
        """Of each reading."""
        return self.labels.point

    @property
    def levels(self) -> int:
        """How many set points the reference has."""
        return int(self.labels.level.max()) + 1

    @cached_property
    def x(self) -> Array:
        return np.column_stack([means(column, self.point) for column in self.data.x.T])

    @cached_property
    def y(self) -> Array:
        return means(self.data.y, self.point)

    @property
    def reference(self) -> Array:
        return self.specification.roles.in_order(self.x[:, 0], self.y)[0]

    @property
    def indication(self) -> Array:
        return self.specification.roles.in_order(self.x[:, 0], self.y)[1]

    @property
    def error(self) -> Array:
        return self.specification.error(self.x[:, 0], self.y)

    @cached_property
    def n(self) -> Indices:
        return np.bincount(self.point)

    @cached_property
    def s(self) -> Array:
        """Of the indication. NaN for one reading."""
        return repeats.scatter(self.steadied, self.point)[0]

    @property
    def repeatability(self) -> float:
        """The pooled s."""
        dof = self.n - 1
        return float(np.sqrt(np.nansum(dof * self.s**2) / dof.sum())) if dof.any() else np.nan

    @property
    def usual_scatter(self) -> float:
        """From one repeat to the next, by the median, so that faults do not raise it."""
        order = np.argsort(self.point, kind="stable")
        moves = np.abs(np.diff(self.steadied[order]))[np.diff(self.point[order]) == 0]
        usual = np.median(moves) / (np.sqrt(2) * repeats.NORMAL_MAD) if len(moves) else np.inf
        return float(max(usual, self.step / np.sqrt(12)))

    @cached_property
    def setting(self) -> Indices:
        """Shared by the two directions."""
        return self._of_points(self.labels.setting)

    @cached_property
    def mode(self) -> Indices:
        return self._of_points(self.data.structure.mode)

    @cached_property
    def direction(self) -> Indices:
        return self._of_points(self.labels.direction)

    @cached_property
    def hysteresis(self) -> Array:
        """The falling mean less the rising one, or NaN where a set point has only one of them."""
        both = np.full((3, self.setting.max() + 1), np.nan)
        both[self.direction, self.setting] = means(self.steadied, self.point)
        return np.asarray((both[FALLING] - both[RISING])[self.setting])

    @property
    def zero_return(self) -> float:
        """The hysteresis at the end of the range that is nearer zero, where a cycle starts and ends."""
        level, reference = self._of_points(self.labels.level), self.reference
        end = 0 if abs(reference.min()) <= abs(reference.max()) else level.max()
        sizes = self.hysteresis[level == end]
        return float(sizes[np.argmax(np.nan_to_num(np.abs(sizes), nan=-1))])

    @cached_property
    def gain(self) -> Array:
        """At each set point, how far the indication moves for one unit of the reference."""
        roles, level = self.specification.roles, self.labels.level
        reference, shown = (means(each, level) for each in roles.in_order(self.data.x[:, 0], self.data.y))
        if self.specification.has_error and not isinstance(self.specification.job.nominal, float):
            nudge = 1e-6 * (np.ptp(reference) or np.abs(reference).max() or 1.0)
            ends = [self.specification.nominal(reference + sign * nudge) for sign in (-1, 1)]
            return np.ones(len(shown)) if roles.is_comparison else (ends[1] - ends[0]) / (2 * nudge)
        return np.gradient(shown, reference) if len(shown) > 1 else np.zeros(1)

    @property
    def slope(self) -> Array:
        """dy/dx at each measured point."""
        gain = self._of_points(self.gain[self.labels.level])
        is_inverse = self.specification.roles.reference == "y"
        return np.divide(1, gain, out=np.zeros(len(gain)), where=gain != 0) if is_inverse else gain

    @cached_property
    def steadied(self) -> Array:
        """Each indication, had the reference stood exactly at its set point's mean."""
        level = self.labels.level
        reference, shown = self.specification.roles.in_order(self.data.x[:, 0], self.data.y)
        return np.asarray(shown - self.gain[level] * (reference - means(reference, level)[level]))

    @cached_property
    def step(self) -> float:
        """The resolution: as given, or else as the readings show it."""
        roles = self.specification.roles
        if given := self.specification.job.resolution:
            return given
        digit, shown = (
            roles.in_order(*self.data.last_digits)[1],
            roles.in_order(self.data.x[:, 0], self.data.y)[1],
        )
        if not np.abs(shown).max() < 1e13 * digit:
            return digit
        common = digit * float(np.gcd.reduce(np.round(shown / digit).astype(np.int64)))
        # Perfect readings of 0, 25 and 50 are not in steps of 25, and a few even ones may be so by chance.
        levels = np.sort(means(shown, self.labels.level))
        is_fine = 0 < 4 * common < np.diff(levels).min(initial=np.abs(levels).max())
        seen = self.specification.error(self.data.x[:, 0], self.data.y) if roles.is_comparison else shown
        count = len(np.unique(np.round(seen / digit)))
        return common if is_fine and (digit / common) ** count < BY_CHANCE else digit

    @property
    def steps(self) -> Array:
        """At each point. Over decades a display keeps its number of digits, and so its step grows."""
        size = np.abs(self.indication)
        if not (size.any() and is_logarithmic(size[size > 0])):
            return np.full(len(size), self.step)
        shown = self.specification.roles.in_order(self.data.x[:, 0], self.data.y)[1]
        digits = max(
            len(as_written(value).normalize().as_tuple().digits) for value in shown[:: len(shown) // 500 + 1]
        )
        return np.asarray(
            np.maximum(self.step, 10 ** (np.floor(np.log10(np.maximum(size, self.step))) + 1 - digits))
        )

    @cached_property
    def growth_of_repeats(self) -> Scatter | None:
        """How their scatter grows with the reference, at each point."""
        count, point = len(self.n), self.point
        if self.data.noise_sd is not None or not count + ENOUGH_DOF <= len(point) <= MAX_WEIGHED:
            return None
        found = weigh_proportional(
            self.reference[point], self.steadied, np.eye(count)[point], self.steps[point]
        )
        return found._replace(sd=means(found.sd, point)) if found else None

    @cached_property
    def growth_of_errors(self) -> Scatter | None:
        """The same for the points' errors, about a line or a quadratic."""
        specification = self.specification
        has_errors = specification.has_error or specification.roles.y_is != "value"
        if self.data.noise_sd is not None or not has_errors or self.levels < 3:
            return None
        errors = specification.error(self.x[:, 0], means(self.without_hysteresis(), self.point))
        design = np.vander(self.reference / np.abs(self.reference).max(), 3 if self.levels > 6 else 2)
        found, bound = (
            weigh_proportional(self.reference, errors, each, self.steps) for each in (design, design[:, :-1])
        )
        # An offset fits the lowest point whatever its scatter. Counted as scatter, it sets a bound on that.
        if found and bound and bound.chance > 0.5:
            return Scatter(max(found.chance, bound.chance), np.minimum(found.sd, bound.sd), found.dof)
        return found

    @property
    def growth_over_decades(self) -> Scatter | None:
        """Either of those, if the set points span decades and the scatter goes with them."""
        size = np.abs(self.reference)
        if not (size.any() and size.max() > DECADES * size[size > 0].min()):
            return None
        needed = LIKELY if is_logarithmic(size[size > 0]) else SURE  # set points by decades suggest it
        found = (self.growth_of_errors, self.growth_of_repeats)
        return next((g for g in found if g and g.chance > needed and g.sd.max() > TENFOLD * g.sd.min()), None)

    @cached_property
    def run(self) -> Indices:
        """Of each reading: as the file names it, or else counted by the returns to its point."""
        if np.ptp(named := self.data.structure.run):
            return named
        stay = joined(self.point, self.labels.visit)
        return np.asarray(stay - self._of_points(stay)[self.point])

    @cached_property
    def is_contradicted(self) -> Mask:
        return repeats.contradicted(self.steadied, self.point, self.step)

    def type_a(self) -> Term | None:
        """The uncertainty of each mean, if it was given or the repeats show it."""
        growth = self.growth_of_repeats
        shape = growth.sd if growth and growth.chance > 0.5 else np.ones(len(self.n))
        relative = self.steadied / shape[self.point]
        u, dof = repeats.mean_uncertainty(relative, self.point, self.labels.visit, self.steps / shape)
        u = u * shape
        axis = self.specification.roles.instrument_axis
        sensitivity = self.slope if axis == "x" else np.ones(len(u))
        if self.data.noise_sd is None:
            return None if np.isnan(u).any() else Term("repeatability", u, axis, sensitivity, dof)
        given, seen = np.sqrt(means(self.data.noise_sd**2, self.point) / self.n), u * np.abs(sensitivity)
        is_larger = scipy.special.chdtrc(dof, dof * (seen / given) ** 2) < MISMATCH
        return Term("repeatability", np.where(is_larger, seen, given), dof=np.where(is_larger, dof, np.inf))

    def uncertainties(self) -> list[Uncertainty]:
        """Type B terms that the readings themselves show."""
        axis, terms = self.specification.roles.instrument_axis, []
        if not np.isnan(self.hysteresis).all():
            terms.append(rectangular("hysteresis", axis, widths=profile_of(self.x[:, 0], self.hysteresis)))
        if not np.isnan(self.zero_return):
            terms.append(rectangular("zero-return", axis, self.zero_return))
        return terms

    def without_hysteresis(self) -> Array:
        """The readings of y, less a loop that opens smoothly between the ends of the range."""
        known = ~np.isnan(self.hysteresis)
        if not known.any():
            return self.data.y
        x = self.x[:, 0]
        arch = (x - x.min()) * (x.max() - x) / (np.ptp(x) or 1.0) ** 2
        shapes = np.column_stack([np.ones(len(x)), arch])[:, : 2 if known.sum() > 4 else 1]
        loop = shapes @ np.linalg.lstsq(shapes[known], self.hysteresis[known])[0]
        in_y = -self.slope * loop if self.specification.roles.reference == "y" else loop
        return np.asarray(self.data.y + (self.direction * in_y / 2)[self.point])

    def _of_points(self, of_readings: np.ndarray) -> np.ndarray:
        """From a value that all of a point's readings share."""
        return of_readings[np.unique(self.point, return_index=True)[1]]
