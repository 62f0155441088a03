"""gpkit's answers beside published ones, through the same call that the command line makes.

python -m benchmarks.published [FOLDER]    FOLDER holds the files that docs/validation.md lists
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np

from gpkit import datasets, make_report, read_table
from gpkit.report.apply import apply


def saved(file, **options):
    return json.loads(make_report(file, **options).render("json"))


def converted(calibration, *replicates):
    with tempfile.TemporaryDirectory() as name:
        file, readings = Path(name, "calibration.json"), Path(name, "readings.csv")
        file.write_text(json.dumps(calibration))
        readings.write_text("sample,signal\n" + "".join(f"A,{each}\n" for each in replicates))
        return apply(file, readings, by="sample").figures


def rows(folder):
    gum = datasets.gum_thermometer().path
    line = saved(gum, model="line", at=[30, 24.0085])
    far, centre = line["points"]
    yield "GUM H.3, line: correction at 30 °C", -0.149377, far["value"]
    yield "its u_fit", 0.0041386, far["u_fit"]
    yield "its k", 2.262, far["k"]
    yield "s", 0.0034976, line["noise_sd"]
    yield "u_fit at 24.0085 °C", 0.00105, centre["u_fit"]
    combined = saved(gum, model="line", at=24.0085, reference_u=0.005)["points"][0]
    yield "u there, with --reference-u 0.005", 0.00511, combined["u"]
    yield "u_fit there, default model", "0.0009 to 0.0022", saved(gum, at=24.0085)["points"][0]["u_fit"]
    yield "NIST Norris, line: s", 0.884796, saved(datasets.norris().path, model="line")["noise_sd"]
    about_20 = np.array([[1, 20], [0, 1]])
    values = about_20 @ line["equation"]["coefficients"]
    covariance = about_20 @ line["equation"]["covariance"] @ about_20.T
    u = np.sqrt(np.diag(covariance))
    yield "GUM H.3, about 20 °C: intercept, slope", "-0.1712, 0.00218", values
    yield "their u, and correlation", "0.0029, 0.00067, -0.930", [*u, covariance[0, 1] / u.prod()]
    if folder:
        yield from pontius(next(folder.rglob("nist_pontius.csv")))
        yield from equations(lambda name: next(folder.rglob(f"{name}.csv")))


def pontius(file):
    quadratic, default = (make_report(file, model=m).model for m in ("quadratic", "auto"))
    equation = saved(file, model="quadratic")["equation"]
    yield (
        "NIST Pontius: coefficients",
        "6.73565789e-4, 7.32059160e-7, -3.16081871e-15",
        equation["coefficients"],
    )
    yield "their u", "1.07938612e-4, 1.57817400e-10, 4.86652850e-17", equation["u"]
    yield "s", 2.05177424e-4, quadratic.noise_sd
    yield "load for a reading of 1.0915", 1499791.8, quadratic.invert(1.0915).mean[0]
    yield "its half-width at 95%", 591.3, np.ptp(quadratic.invert(1.0915).interval()) / 2
    yield "the same, default model", "532 to 650", np.ptp(default.invert(1.0915).interval()) / 2


def equations(path):
    din = saved(path("din32645"), model="line", limits=0.01, level=0.99)
    found = [din["limits"][name] for name in ("decision", "detection", "quantification")]
    yield "DIN 32645: decision, detection, quantification", "0.0698, 0.14, 0.212", found
    sample = converted(din, 3500)
    yield "a reading of 3500, ± at 99%", "0.105479, 0.07434", [*sample["value"], *sample["U"]]

    cadmium = saved(path("eurachem_a5_cadmium"), model="line")
    found = [*cadmium["equation"]["coefficients"], *cadmium["equation"]["u"]]
    yield "Eurachem A5: intercept, slope, their u", "0.0087, 0.2410, 0.0029, 0.0050", found
    sample = converted(cadmium, 0.0712, 0.0716)
    yield "the mean of 0.0712 and 0.0716, its u", "0.260, 0.018", [*sample["value"], *sample["u"]]

    for name, expected in (
        ("equal", "1.866667, 1.757143, 0.4654747, 0.1195229, -0.050"),
        ("unequal", "0.8852, 2.0570, 0.5297081, 0.1778920, -0.08227848"),
    ):
        equation = saved(path(f"iso28037_wls_{name}"), x="x", y="y", noise_column="u_y", model="line")[
            "equation"
        ]
        found = [*equation["coefficients"], *equation["u"], equation["covariance"][0][1]]
        yield f"ISO/TS 28037, {name} weights: a, b, their u, covariance", expected, found

    t = np.arange(-200, 851.0)
    standard = 100 * (1 + 3.9083e-3 * t - 5.775e-7 * t**2 - 4.183e-12 * (t < 0) * (t - 100) * t**3)
    platinum = make_report(path("pt100_table"), model="cvd").model
    yield "IEC 60751: largest gap, Ω", "under 0.005", np.abs(platinum.curve(t).mean - standard).max()
    a, b, c = saved(path("ntc_campbell_109"), model="steinhart-hart")["equation"]["coefficients"]
    log = np.log(read_table(path("ntc_campbell_109")).column(2).values)
    gaps = 1 / (a + b * log + c * log**3) - 1 / (1.129241e-3 + 2.341077e-4 * log + 8.775468e-8 * log**3)
    yield "Campbell 109 thermistor: largest gap, K", "under 0.0024", np.abs(gaps).max()

    assay = saved(path("dnase_run1"), x="conc_ng_mL", y="density", model="logistic")
    (lower, upper, midpoint, slope), u = assay["equation"]["coefficients"], assay["equation"]["u"]
    found = [lower, upper, np.log(midpoint), 1 / slope]
    yield "DNase: lower, upper, ln midpoint, 1/slope", "-0.007897, 2.377239, 1.507403, 1.062579", found
    yield "u of lower and upper, s", "0.0172, 0.1095, 0.01981", [*u[:2], assay["noise_sd"]]


if __name__ == "__main__":
    print("| quantity | expected | gpkit |\n|---|---|---|")
    for name, expected, found in rows(Path(sys.argv[1]) if sys.argv[1:] else None):
        print(f"| {name} | {expected} | {', '.join(f'{each:.9g}' for each in np.atleast_1d(found))} |")
