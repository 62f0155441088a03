"""Many rows as a small problem with the same likelihood.

Suppose that the curve at every row follows from its values f at a few nodes: y = W f + errors, whose
covariance is R. Generalised least squares then estimates f with covariance (Wᵀ R⁻¹ W)⁻¹, and its residuals
say nothing about the curve. So any kernel can be weighed on the nodes alone. Solvers differ only in W.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import scipy
from scipy.linalg import lapack

from gpkit.arrays import Array
from gpkit.fitting.readings import Readings
from gpkit.kernels import Kernel
from gpkit.linalg import cholesky, invert_lower, log_determinant, solve
from gpkit.predictive.noise import (
    Observations,
    SerialCorrelation,
    SharedErrors,
    SummaryCorrelation,
)

BLOCK_ENTRIES = 2**21  # of W at a time, which bounds the memory
UNCORRELATED = 1e-10  # a correlation between nodes that is only rounding error
Matrix = Any  # dense or sparse


class Summary(NamedTuple):
    observations: Observations
    misfit: float = 0.0  # the whitened sum of squares that the nodes leave over
    dof: int = 0  # and its degrees of freedom
    log_determinant: float = 0.0  # of the rows' noise, less that of the observations'


@dataclass(frozen=True, eq=False)
class Solver:
    """The exact solver: every row is a node."""

    data: Readings
    pilot: Kernel | None = field(default=None, kw_only=True)  # a first fit, if finding the nodes took one
    form: Kernel | None = field(default=None, kw_only=True)  # the only kind of kernel that the nodes suit

    def summarise(self, sd: Array, shared: SharedErrors | None) -> Summary:
        return Summary(Observations(self.data.x, self.data.y, sd, shared))


@dataclass(frozen=True, eq=False)
class NodeSolver(Solver, ABC):
    nodes: Array
    values: Array  # near the curve at the nodes. Taking these off y first keeps a precise sensor's digits

    @abstractmethod
    def weights(self, rows: slice) -> Matrix:
        """These rows of W."""

    @cached_property
    def blocks(self) -> list[slice]:
        step = max(BLOCK_ENTRIES // len(self.nodes), 1)
        return [slice(start, start + step) for start in range(0, len(self.data), step)]

    def summarise(self, sd: Array, shared: SharedErrors | None) -> Summary:
        def standardised() -> Iterator[tuple[slice, Matrix]]:
            for rows in self.blocks:
                weights = self.weights(rows)
                columns = weights, (self.data.y[rows] - weights @ self.values)[:, None]
                is_sparse = scipy.sparse.issparse(weights)
                block = scipy.sparse.hstack(columns, "csr") if is_sparse else np.hstack(columns)
                yield rows, scipy.sparse.diags_array(1 / sd[rows]) @ block

        gram, log_correlation = _gram(standardised(), shared, len(sd))
        factor, _ = cholesky(gram[:-1, :-1])
        correction, root = solve(factor, gram[-1, :-1]), invert_lower(factor)
        covariance = root.T @ root
        node_sd = np.sqrt(covariance.diagonal())
        matrix = covariance / np.outer(node_sd, node_sd)
        matrix[np.abs(matrix) < UNCORRELATED] = 0
        correlation = SummaryCorrelation(shared.share if shared else 0.0, matrix)
        return Summary(
            Observations(self.nodes, self.values + correction, node_sd, correlation),
            max(float(gram[-1, -1] - gram[-1, :-1] @ correction), 0.0),
            len(sd) - len(node_sd),
            float(2 * np.log(sd).sum() + log_correlation + log_determinant(factor)),
        )


def independent_part(errors: Array, shared: SharedErrors | None) -> Array:
    """Roughly what is new in each row's error, given the other rows. Up to a common factor."""
    serial, factors, _ = _split(shared, len(errors))
    if factors.shape[1]:
        errors = errors - factors @ _group_precision(factors.T @ factors).solve(factors.T @ errors)
    return serial.of(slice(0, len(errors)), errors[:, None])[:, 0] if serial else errors


def _gram(blocks: Iterable[tuple[slice, Matrix]], shared: SharedErrors | None, n: int) -> tuple[Array, float]:
    """Bᵀ C⁻¹ B and log |C|, for the rows' correlation matrix C, which is never formed."""
    serial, factors, rest = _split(shared, n)
    gram: Matrix = 0.0
    by_group = among_groups = gram
    for rows, block in blocks:
        groups = factors[rows]
        if serial:
            whitened = serial.of(rows, np.hstack([_dense(block), _dense(groups)]))
            block, groups = np.hsplit(whitened, [block.shape[1]])
        gram = gram + _dense(block.T @ block)
        by_group, among_groups = by_group + groups.T @ block, among_groups + groups.T @ groups
    log_correlation = n * np.log(rest) + (serial.log_determinant if serial else 0.0)
    if factors.shape[1]:  # Woodbury's identity and the determinant lemma
        precision, by_group = _group_precision(among_groups), _dense(by_group)
        gram = gram - by_group.T @ precision.solve(by_group)
        log_correlation += np.log(np.abs(precision.U.diagonal())).sum()
    return np.asarray(gram / rest), float(log_correlation)


def _split(shared: SharedErrors | None, n: int) -> tuple["_Innovations | None", Matrix, float]:
    """S, U and c, for C = c (S + U Uᵀ). S holds any drift and the independent noise, and U the groups."""
    groups, serial = (shared.groups, shared.serial) if shared else ([], None)
    rest = 1 - sum(each.share for each in groups)
    columns = [np.sqrt(each.share / rest) * each.factors for each in groups]
    return (
        _Innovations(replace(serial, share=serial.share / rest), n) if serial else None,
        scipy.sparse.hstack(columns, "csr") if groups else np.empty((n, 0)),
        rest,
    )


def _group_precision(among_groups: Matrix) -> Any:
    """Of the groups' errors given the rows, factorised."""
    prior = scipy.sparse.eye_array(among_groups.shape[0])
    return scipy.sparse.linalg.splu(scipy.sparse.csc_array(among_groups + prior))


def _dense(matrix: Matrix) -> Array:
    return np.asarray(matrix.toarray() if scipy.sparse.issparse(matrix) else matrix)


class _Innovations:
    """Whitens serial errors in O(n), one block of rows after another (Ansley, 1979).

    Each error less `kept` times the one before is correlated only with its neighbours.
    """

    def __init__(self, shared: SerialCorrelation, n: int) -> None:
        self.kept = kept = np.exp(-1 / shared.memory)
        self.loadings = np.ones((n, 1)) if shared.loadings is None else shared.loadings
        own = (1 - shared.share) / self.loadings[:, 0] ** 2
        diagonal = own + np.append(shared.share, shared.share * (1 - kept**2) + kept**2 * own[:-1])
        self.variances, links, _ = lapack.dpttrf(diagonal, -kept * own[:-1])
        self.links = np.append(0.0, links)
        self.log_determinant = float(np.log(self.variances * self.loadings[:, 0] ** 2).sum())
        self.last_error: Array | float = 0.0
        self.last_innovation: Array | float = 0.0

    def of(self, rows: slice, errors: Array) -> Array:
        errors = errors / self.loadings[rows]
        links, steps = self.links[rows], np.array(errors, order="F")
        steps[1:] -= self.kept * errors[:-1]
        steps[0] -= self.kept * self.last_error + links[0] * self.last_innovation
        bidiagonal = np.array([np.ones(len(links)), np.roll(links, -1)], order="F")
        steps += 1e-150  # tails that decay to underflow would be slow
        innovations = lapack.dtbtrs(bidiagonal, steps, uplo="L", diag="U", overwrite_b=True)[0]
        self.last_error, self.last_innovation = errors[-1], innovations[-1]
        return np.asarray(innovations / np.sqrt(self.variances[rows, None]))
