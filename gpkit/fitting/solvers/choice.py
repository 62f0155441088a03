"""The one place where the size of the data decides anything."""

from gpkit.fitting.readings import Readings
from gpkit.fitting.repeats import set_points
from gpkit.fitting.solvers import inducing
from gpkit.fitting.solvers.binned import at_set_points, in_bins
from gpkit.fitting.solvers.pieces import fit_pieces
from gpkit.fitting.solvers.resolution import resolving_bins
from gpkit.fitting.summary import Solver
from gpkit.kernels import Kernel
from gpkit.predictive.piecewise import Piecewise
from gpkit.predictive.polynomial import PolynomialTrend

EXACT_UP_TO = 400  # rows
IN_ONE_PIECE = 900  # nodes
# Means at set points lose nothing, so they are used wherever they save time.
SET_POINTS_ABOVE, MOST_SET_POINTS, LEAST_REPEATS = 150, 250, 3


def solver_for(data: Readings, kernel: Kernel | None) -> Solver | Piecewise:
    """A series with more detail than any small problem holds comes back fitted, in pieces."""
    if len(data) > SET_POINTS_ABOVE and data.has_repeats:
        labels = set_points(data.x, exact=True)
        if labels.max() < min(MOST_SET_POINTS, len(data) / LEAST_REPEATS):
            return at_set_points(data, labels)
    if len(data) <= EXACT_UP_TO:
        return Solver(data)
    if not data.is_one_axis or kernel:
        return inducing.for_kernel(data, kernel)
    bins = resolving_bins(data)
    if bins.size > IN_ONE_PIECE:
        resolved = in_bins(data, bins).bins
        return inducing.for_cycle(data, resolved.summary()) or fit_pieces(data, resolved)
    return Solver(data) if bins.size == len(data) else in_bins(data, bins)


def solver_for_polynomial(data: Readings, trend: PolynomialTrend) -> Solver:
    return Solver(data) if len(data) <= EXACT_UP_TO else inducing.for_polynomial(data, trend)
