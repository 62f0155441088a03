"""Each equation, defined once: its formula, a first guess, and its coefficients as people publish them."""

from math import comb
from typing import ClassVar

import msgspec
import numpy as np
from scipy.linalg import lstsq

from gpkit.arrays import Array
from gpkit.errors import InputError

ZERO_CELSIUS = 273.15
COLD = -10.0  # °C. Nearer to zero, Callendar-Van Dusen's C changes a reading by under 0.1 mK


class Form(msgspec.Struct, frozen=True, tag_field="kind", forbid_unknown_fields=True):
    """v = value(u, p). The formulas take complex p too, which gives exact derivatives."""

    is_linear: ClassVar[bool] = True  # then `start` is the least-squares solution already

    @property
    def symbols(self) -> tuple[str, ...]:
        raise NotImplementedError

    def value(self, u: Array, p: Array) -> Array:
        raise NotImplementedError

    def start(self, u: Array, v: Array, sd: Array) -> Array:
        raise NotImplementedError

    def published(self, p: Array) -> Array:
        return p

    def as_published(self, u: Array, coefficients: Array) -> Array:
        """The value, as a client would work it out."""
        return self.value(u, coefficients)


class Polynomial(Form, frozen=True, tag="polynomial"):
    """Fitted in a centred u, since the powers of u itself are nearly parallel."""

    degree: int
    centre: float
    half_span: float

    @property
    def symbols(self) -> tuple[str, ...]:
        return tuple(f"a{'₀₁₂₃₄₅₆'[power]}" for power in range(self.degree + 1))

    def value(self, u: Array, p: Array) -> Array:
        return np.asarray(np.polyval(p[::-1], (u - self.centre) / self.half_span))

    def start(self, u: Array, v: Array, sd: Array) -> Array:
        return _solve(np.vander((u - self.centre) / self.half_span, self.degree + 1, increasing=True), v, sd)

    def published(self, p: Array) -> Array:
        powers = range(self.degree + 1)
        binomial = [[comb(j, i) * (-self.centre) ** max(j - i, 0) for j in powers] for i in powers]
        return np.asarray(binomial @ (p / self.half_span ** np.array(powers)))

    def as_published(self, u: Array, coefficients: Array) -> Array:
        return np.asarray(np.polyval(coefficients[::-1], u))


class CallendarVanDusen(Form, frozen=True, tag="cvd"):
    """R = R₀ (1 + A t + B t² + C (t - 100) t³), with C only below 0 °C (IEC 60751)."""

    offset: float  # t in °C = u + offset
    is_cold: bool

    @property
    def symbols(self) -> tuple[str, ...]:
        return "R₀", "A", "B", "C"

    def value(self, u: Array, p: Array) -> Array:
        return np.asarray(p[0] * (1 + self._basis(u)[:, 1 : len(p)] @ p[1:]))

    def start(self, u: Array, v: Array, sd: Array) -> Array:
        p = _solve(self._basis(u)[:, : 3 + self.is_cold], v, sd)
        return np.append(p[0], p[1:] / p[0])

    def published(self, p: Array) -> Array:
        return np.pad(p, (0, 4 - len(p)))

    def _basis(self, u: Array) -> Array:
        t = u + self.offset
        return np.column_stack([t**0, t, t**2, (t < 0) * (t - 100) * t**3])


class SteinhartHart(Form, frozen=True, tag="steinhart-hart"):
    """1 / T = A + B ln R + C (ln R)³, with T in kelvin and R in ohms. In kΩ it would need a fourth term."""

    offset: float  # t in °C = v + offset
    ohms: float  # R = ohms * u

    @property
    def symbols(self) -> tuple[str, ...]:
        return "A", "B", "C"

    def value(self, u: Array, p: Array) -> Array:
        return np.asarray(1 / (self._basis(u) @ p) - ZERO_CELSIUS - self.offset)

    def start(self, u: Array, v: Array, sd: Array) -> Array:
        kelvin = v + self.offset + ZERO_CELSIUS
        if min(u.min(), kelvin.min()) <= 0:
            raise InputError("Steinhart-Hart needs resistances above 0 and temperatures above absolute zero.")
        return _solve(self._basis(u), 1 / kelvin, sd / kelvin**2)

    def _basis(self, u: Array) -> Array:
        return np.asarray(np.log(self.ohms * u)[:, None] ** [0, 1, 3])


class Logistic(Form, frozen=True, tag="logistic"):
    """v = lower + (upper - lower) / (1 + (midpoint / u)^slope). A falling curve has a negative slope."""

    is_linear: ClassVar[bool] = False

    @property
    def symbols(self) -> tuple[str, ...]:
        return "lower", "upper", "midpoint", "slope"

    def value(self, u: Array, p: Array) -> Array:
        lower, upper, midpoint, slope = p
        # tanh cannot overflow, even for a blank.
        share = (1 + np.tanh(slope * np.log(np.where(u.real > 0, u, 1e-300) / midpoint) / 2)) / 2
        return np.asarray(lower + (upper - lower) * share)

    def start(self, u: Array, v: Array, sd: Array) -> Array:
        """The best of a grid of midpoints and slopes, at each of which the two levels are linear."""
        if u.min() < 0:
            raise InputError("A logistic curve needs values of x of 0 or more.")
        tries = []
        for midpoint in np.geomspace(u[u > 0].min(), 10 * u.max(), 12):
            for slope in (0.5, 1.0, 2.0, 5.0):
                share = self.value(u, np.array([0, 1, midpoint, slope]))
                first, last = _solve(np.column_stack([1 - share, share]), v, sd)
                tries.append(
                    np.array([min(first, last), max(first, last), midpoint, np.sign(last - first) * slope])
                )
        return min(tries, key=lambda p: float(np.sum(((v - self.value(u, p)) / sd) ** 2)))


AnyForm = Polynomial | CallendarVanDusen | SteinhartHart | Logistic


def _solve(basis: Array, v: Array, sd: Array) -> Array:
    weighted = basis / sd[:, None]
    norms = np.linalg.norm(weighted, axis=0) + 1e-300  # columns of one size, whatever their units
    return np.asarray(lstsq(weighted / norms, v / sd)[0] / norms)
