"""Verdicts on simulated instruments, sound and faulty, and how often a measured point's U holds its error.

python -m benchmarks.verdicts [COUNT] [FIRST_SEED]
"""

import sys
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from gpkit import make_report

TOLERANCE, SPAN = 0.25, 100.0
PLANS = ("single", "repeats", "cycles", "up and down", "log", "decades")


@dataclass
class Trial:
    plan: str
    result: object
    error: np.ndarray  # the true one at each reading, in units of `unit`
    unit: np.ndarray | float
    least_for_one: float  # in a log: the U of one reading of the sound instrument

    @property
    def passes(self):
        return self.result.verdict in ("pass", "conditional-pass")

    @property
    def must_not_pass(self):
        """Whether the true error is beyond the tolerance by more than twice the smallest U stated."""
        least = min(budget.expanded.min() for budget in self.result.budgets) / np.min(self.unit)
        return np.abs(self.error).max() > TOLERANCE + 2 * max(least, self.least_for_one)


def trial(seed, is_faulty):
    """A gauge whose sound error is within 60% of the tolerance, read with noise of 1 to 8% of it."""
    rng = np.random.default_rng([seed, is_faulty])
    plan = PLANS[seed % len(PLANS)]
    x, direction = _set_points(rng, plan)
    t = x / SPAN
    bow = 4 * t * (1 - t)
    shapes = [np.ones(len(x)), t, bow, np.sin(2 * np.pi * t), direction * bow * (plan == "up and down")]
    error = rng.normal(size=5) @ shapes
    error *= rng.uniform(0.1, 0.6) * TOLERANCE / np.abs(error).max()
    if is_faulty:
        width, place = SPAN * 10 ** rng.uniform(-3, 0), rng.choice(x)
        near = np.abs(x - place) <= width if rng.random() < 0.5 else np.exp(-(((x - place) / width) ** 2))
        one_way = direction == rng.choice([-1, 1]) if plan == "up and down" and rng.random() < 0.5 else 1
        error += rng.choice([-1, 1]) * TOLERANCE * 10 ** rng.uniform(0, 1.3) * near * one_way

    noise = TOLERANCE * rng.uniform(0.01, 0.08)
    sd = noise * (0.3 + 0.7 * t if rng.random() < 0.3 else 1)
    step, reference_u = rng.choice([0.001, 0.01, 0.02]), rng.choice([0.0005, 0.005])
    reference = x + rng.normal(0, 0.03, len(x)).round(3) * (rng.random() < 0.3)  # it may waver
    true = reference + rng.normal(0, reference_u)
    reading = np.round((true + error + sd * rng.normal(size=len(x))) / step) * step
    options = {"resolution": step if rng.random() < 0.7 else None, "reference_u": reference_u}
    options["tolerance"], unit = TOLERANCE, 1.0
    if plan == "decades":  # a multimeter: every size is in percent of the value
        unit = 10 ** (4 * t - 3)
        reference, reading = 100 * unit, (100 + reading - reference) * unit
        options = {"reference_percent": reference_u, "tolerance": f"{TOLERANCE}%"}
    rows = [f"{a:.6g},{b:.6g}" for a, b in zip(reference, reading, strict=True)]
    options["rule"] = "simple" if rng.random() < 0.2 else "guard-band"
    file = "\n".join(["Reference (bar),Reading (bar)", *rows]).encode()
    result = make_report(file, **options).result
    return Trial(plan, result, error, unit, 2 * np.hypot(noise, step / 12**0.5) * (plan == "log"))


def _set_points(rng, plan):
    """(x, direction), in the order of measuring."""
    points = np.linspace(0, SPAN, rng.choice([5, 6, 8, 11, 21] + [2, 3] * (plan in ("repeats", "cycles"))))
    count = rng.integers(2, 6)
    if plan == "up and down":
        cycles = rng.integers(1, 4)
        return np.tile([*points, *points[::-1]], cycles), np.tile(np.repeat([1, -1], len(points)), cycles)
    x = {
        "single": points,
        "decades": np.repeat(points, count - 1),
        "repeats": np.repeat(points, count),
        "cycles": np.tile(points, count),
        "log": np.sort(rng.uniform(0, SPAN, rng.choice([40, 60, 150, 600])).round(3)),
    }[plan]
    return x, np.ones(len(x))


def covered(each):
    """For each measured point, whether its error ± U holds the true error."""
    stage = each.result.last
    if not stage.measured:
        return []
    truth = np.bincount(stage.measured.point, (each.error * each.unit)[stage.used]) / stage.measured.n
    return np.abs(stage.measured.error - truth) <= stage.budget.expanded


def main(count=1000, first_seed=10_000):
    rows = defaultdict(lambda: defaultdict(list))
    for seed in range(first_seed, first_seed + count):
        sound, faulty = trial(seed, False), trial(seed, True)
        for row in (rows[sound.plan], rows["all"]):
            row["sound"].append(sound.result.verdict == "pass")
            row["covered"].extend(covered(sound))
            row["faulty"].extend([faulty.passes] * int(faulty.must_not_pass))
    print("| plan | sound instruments that pass | faulty ones that pass | measured points within U |")
    for plan in (*PLANS, "all"):
        sound, faulty, held = (rows[plan][key] for key in ("sound", "faulty", "covered"))
        within = f"{np.mean(held):.1%}" if held else ""
        print(f"| {plan} | {np.mean(sound):.1%} | {sum(faulty)} of {len(faulty):,} | {within} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
