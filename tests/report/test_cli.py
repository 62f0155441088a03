import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import gpkit
from gpkit.calibration.job import Job
from gpkit.calibration.job_file import make_job, template
from gpkit.cli import main
from gpkit.report import files
from gpkit.tables.options import OPTIONS


def run(command):
    return main(shlex.split(command))


def read(name):
    return json.loads(Path(name).read_text(encoding="utf-8"))


def test_as_a_process_it_writes_html_and_json(bath_file):
    subprocess.run([sys.executable, "-m", "gpkit", "report", "data.csv"], check=True, capture_output=True)
    assert read("data-report.json")["n_used"] == 41
    assert "Calibration report" in Path("data-report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "options",
    [
        "--x reference --y 2 --at -5,20.5 --tolerance -0.1:0.3 --exclude 4,7-8 --reference-u 1e-3",
        "--nominal -1=-1,100=100.2 --tolerance 0.01+0.1%FS --k 2 --details --missing -999 --missing 9e9",
        "--job job.toml --lang zh --resolution 0.01 --transform y=log --model quadratic",
    ],
)
def test_the_annexs_command_reproduces_the_report(bath_file, options):
    Path("job.toml").write_text('floor = 0.02\n[client]\nname = "A"')
    assert run(f"report data.csv {options} -o a.json -o a.xlsx") == 0
    lines = [row[0] for row in openpyxl.load_workbook("a.xlsx").worksheets[-1].values]
    command = next(line for line in lines if str(line).startswith("gpkit report"))
    assert run(command.removeprefix("gpkit").replace("report.pdf", "b.json")) == 0
    assert read("b.json") == read("a.json")


def test_settings_from_python_are_reproduced_through_the_saved_job(bath_file):
    report = gpkit.make_report(bath_file, "calibration.json", model="line", type_b=[{"name": "a", "u": 0.1}])
    assert run(report.command.removeprefix("gpkit").replace("report.pdf", "b.json")) == 0
    assert read("b.json") == read("calibration.json")


def test_the_template_is_valid_as_written_and_with_every_key_switched_on():
    assert run("template") == 0 and run("template") == 2
    assert make_job("job.toml") == Job()
    text = template()
    Path("full.toml").write_text(re.sub(r"(?m)^# ", "", text), encoding="utf-8")
    assert make_job("full.toml").type_b[0].half_width == 0.01
    assert all(re.search(rf"(?m)^##? \[*{key}\b", text) for key in Job.__struct_fields__)
    assert set(OPTIONS) <= set(Job.__struct_fields__)


@pytest.mark.parametrize(
    ("job", "message"),
    [
        ("refrence_u = 1", 'Did you mean "reference_u"'),
        ('[client]\nadress = "x"', 'Did you mean "address"'),
        ("[client]\nresolution = 1", "above the first"),
        ("resolution = -1", "resolution"),
        ("floor = nan", "floor"),
        ('[[type_b]]\nname = "a"', "exactly one of"),
        ('[[type_b]]\nname = "a"\nu = 1\nk = 2', "divides only `expanded`"),
        ('[lab]\nlogo = "C:\\Users\\logo.png"', "single quotes"),
        ("lang = ", "not a job file"),
        ('[lab]\nlogo = "none.png"', "logo"),
    ],
)
def test_a_bad_job_file_is_an_error(bath_file, capsys, job, message):
    Path("job.toml").write_text(job)
    assert run("report data.csv --model line --job job.toml") == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("report none.csv", "none.csv"),
        ("report data.csv --job none.toml", "none.toml"),
        ("report data.csv --y Nope", "no column"),
        ("report data.csv -o a.docx", "must end in"),
        ("report data.csv --exclude 1", "no data on line 1"),
        ("report data.csv --at warm", "warm"),
        ("report data.csv --tolerance wide", "not a tolerance"),
        ("report data.csv --reference neither --tolerance 0.1", "--nominal"),
        ("report data.csv --tolerance 0.1 --tolerance 0.2", "--tolerance is given twice"),
        ("report data.csv --decimal . --decimal ,", "--decimal is given twice"),
        ("report data.csv --transform y=log --transform y=box-cox", "given twice"),
        ("report data.csv --tolerance -0.1+0.3", "not a tolerance"),
        ("report data.csv --k 2 --level 0.99", "k or level"),
        ("report data.csv --transform x=log", "Reference"),
        ("report data.csv -o data.csv/a.json", "data.csv"),
        ("apply data.csv data.csv -o a.csv", "not a gpkit calibration"),
    ],
)
def test_bad_input_gets_a_message_and_writes_nothing(bath_file, capsys, command, message):
    assert run(command) == 2
    assert message in capsys.readouterr().err
    assert [path.name for path in Path().iterdir()] == ["data.csv"]


def test_an_input_is_never_replaced(bath_file, capsys):
    before = bath_file.read_bytes()
    Path("link.xlsx").hardlink_to(bath_file)
    assert run("report data.csv --model line -o cal.json") == 0
    for command in (
        "report data.csv -o link.xlsx",
        "apply cal.json data.csv -o data.csv",
        "apply cal.json data.csv -o ./cal.json",
    ):
        assert run(command) == 2
        assert "would replace the input" in capsys.readouterr().err
    assert bath_file.read_bytes() == before


def test_an_interrupted_write_leaves_the_old_file():
    def chunks():
        yield b"half"
        raise KeyboardInterrupt

    Path("a.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        files.write(Path("a.csv"), chunks())
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("a.csv", "old")]


def test_apply_converts_and_marks(bath_file, csv):
    run("report data.csv --model line -o cal.json")
    csv("Note,Shown", ["=1+1", '"a,b"', "c"], [50.15, 500, ""], name="new.csv")
    assert run("apply cal.json new.csv --column shown -o out.csv -o out.xlsx -o out.json") == 0
    expected = gpkit.load("cal.json").invert(50.15)
    for out in (
        pd.read_csv("out.csv"),
        pd.read_excel("out.xlsx", engine="openpyxl"),
        pd.read_json("out.json"),
    ):
        assert out.status.tolist() == ["ok", "out-of-range", "missing"]
        assert out.value.isna().tolist() == [False, True, True]
        assert (out.lower[0], out.upper[0]) == pytest.approx(np.ravel(expected.interval()))
        assert out.correction[0] == pytest.approx(-0.15, abs=0.005)
    assert pd.read_csv("out.csv").Note.tolist() == ["'=1+1", "a,b", "c"]
    assert openpyxl.load_workbook("out.xlsx").active["B2"].data_type == "s"


def test_apply_reads_forwards_when_the_instrument_is_x_and_checks_units(csv, bath, capsys):
    csv("Signal [mV],Reference [N]", 5 * bath[1], bath[0])
    run("report data.csv --model line -o cal.json")
    csv("Shown", [250.75, 9000], name="new.csv")
    assert run("apply cal.json new.csv -o out.json") == 0
    assert [row["value"] for row in read("out.json")] == [pytest.approx(50, abs=0.01), None]
    csv("Signal [V]", [0.25, 0.3], name="new.csv")
    assert run("apply cal.json new.csv -o out.json") == 2
    assert "same unit" in capsys.readouterr().err


def test_apply_asks_when_readings_carry_the_references_name(bath_file, csv, capsys):
    run("report data.csv --model line -o cal.json")
    csv("Reference", [50.15, 60], name="new.csv")
    assert run("apply cal.json new.csv -o out.json") == 2
    assert "--given y" in capsys.readouterr().err
    assert run("apply cal.json new.csv --given y -o out.json") == 0
    assert read("out.json")[0]["value"] == pytest.approx(50, abs=0.005)


def test_apply_with_nothing_in_range(bath_file, csv):
    run("report data.csv -o cal.json")
    csv("Reading", [500, 600], name="new.csv")
    assert run("apply cal.json new.csv -o out.json") == 0
    assert {row["status"] for row in read("out.json")} == {"out-of-range"}


def test_apply_allows_for_further_inputs(csv):
    load, room, noise = np.random.default_rng(0).uniform(0, 10, (3, 40))
    csv("Load,Room,Signal", load, room, load + 0.02 * load**2 + 0.2 * room + noise / 1e4)
    run("report data.csv --x Load --x Room --model quadratic -o cal.json")
    csv("Room,Signal", [2, 8, 50], [5.9, 7.1, 6], name="new.csv")
    assert run("apply cal.json new.csv -o out.json") == 0
    assert [row["value"] for row in read("out.json")] == [pytest.approx(5, abs=0.002)] * 2 + [None]


def test_one_bad_sensor_does_not_stop_a_fleet(csv, bath, capsys):
    x, y = bath
    names = ["a/../b"] * 41 + ["A_.._b"] * 41 + ["typo"] * 41 + ["blank"] * 2
    csv("Sensor,Reference,Reading", names, [*x, *x, *x, 1, 2], [*y, *(y + 1), *y[:-1], "2O.5", "", ""])
    assert run("report data.csv --by Sensor --model line --tolerance 0.5 -o out") == 1
    assert 'line 124, column "Reading"' in capsys.readouterr().err
    sensors = read("out/index.json")["sensors"]
    assert [sensor["verdict"] for sensor in sensors] == ["pass", "fail", None, None]
    assert [bool(sensor["error"]) for sensor in sensors] == [False, False, True, True]
    links = re.findall(r'<a href="(.*?)"', Path("out/index.html").read_text(encoding="utf-8"))
    assert len({link.lower() for link in links}) == 2 and all(Path("out", link).exists() for link in links)


def test_several_files_run_in_parallel(csv, bath):
    names = [csv("x,y", bath[0], bath[1] + n, name=f"s{n}.csv").name for n in range(6)]
    assert main(["report", *names, "--model", "line", "--workers", "2", "--at", "0", "-o", "all.json"]) == 0
    assert [round(read(f"all-s{n}.json")["points"][0]["value"]) for n in range(6)] == list(range(6))


def test_lab_passes_other_arguments_on(monkeypatch):
    calls = []
    monkeypatch.setattr("gpkit.teaching.delivery.course.lab", lambda *arguments: calls.append(arguments))
    for command in ("lab mine --no-browser --port 9999", "lab --port 9999", "lab"):
        assert run(command) == 0
    assert calls == [
        (Path("mine"), ["--no-browser", "--port", "9999"]),
        (None, ["--port", "9999"]),
        (None, []),
    ]


def test_the_readers_notes_reach_the_user(bath_file, capsys):
    bath_file.write_text(bath_file.read_text("utf-8") + "Mean,50.15\n", "utf-8")
    for command in ("report data.csv --model line -o c.json", "apply c.json data.csv -o v.csv"):
        assert run(command) == 0
        assert "Not read as data (summary): line 43." in capsys.readouterr().out


def test_apply_keeps_the_files_own_cells(bath_file, csv):
    own = {
        "Serial": ["007", "010"],
        "Code": ["12345678901234567890", "5"],
        "Run": ["1", "2"],
        "Remark": ["-1", "漂移"],
    }
    csv(",".join(["Reading", *own]), [20.5, 30.5], *own.values(), name="new.csv")
    assert run("report data.csv --model line -o c.json") == run("apply c.json new.csv -o v.csv") == 0
    assert pd.read_csv("v.csv", dtype=str)[list(own)].to_dict("list") == own
    assert Path("v.csv").read_bytes().startswith(b"\xef\xbb\xbf")  # or Excel garbles the Chinese cell


def test_files_of_one_name_are_different_sensors(csv, bath):
    for folder in "ab":
        Path(folder).mkdir()
        csv("x,y", *bath, name=f"{folder}/log.csv")
    assert run("report a/log.csv b/log.csv --model line -o all.json") == 0
    assert [entry["sensor"] for entry in read("all.json")["sensors"]] == ["a/log.csv", "b/log.csv"]


@pytest.mark.parametrize(
    ("options", "said"),
    [("--level 95", "a number of at most 0.999"), ("--by Reading --x 1 --y 2", '"Reading" is given to --by')],
)
def test_a_wrong_option_is_explained_in_plain_words(bath_file, capsys, options, said):
    assert run(f"report data.csv {options}") == 2
    assert said in capsys.readouterr().err


def test_the_computers_rounding_is_not_printed_as_an_uncertainty(csv, capsys):
    csv("x,y", range(12), [4.0] * 12)
    assert run("report data.csv -o c.json") == 0
    assert "largest U not known" in capsys.readouterr().out


def test_a_fault_in_gpkit_is_not_blamed_on_the_input(bath_file, monkeypatch):
    monkeypatch.setattr("gpkit.report.report.calibrate", lambda *_: np.ones(2) + np.ones(3))
    with pytest.raises(ValueError, match="broadcast"):
        run("report data.csv")


def test_a_pattern_is_expanded_where_the_shell_leaves_it(csv, bath):
    for name in ("probe1.csv", "probe2.csv"):
        csv("x,y", *bath, name=name)
    assert main(["report", "probe*.csv", "--model", "line", "-o", "all.json"]) == 0
    assert [entry["sensor"] for entry in read("all.json")["sensors"]] == ["probe1", "probe2"]


def test_the_printed_command_has_quotes_that_cmd_knows(csv, bath):
    report = gpkit.make_report(
        csv("Set point,Reading", *bath, name="my bath.csv"), x="Set point", model="line"
    )
    assert report.command == 'gpkit report "my bath.csv" --x "Set point" --model line -o report.pdf'


def test_each_sensor_of_a_fleet_has_its_own_serial_number_and_worst_error(csv):
    x = np.arange(0, 50, 10.0)
    sensors, serials = np.repeat(["A1", "#B2", "C3"], 5), np.repeat(["S-1", "S-2", "S-3"], 5)
    readings = np.concatenate([x + 0.01, x - 0.1 * x, x + 0.02])
    Path("job.toml").write_text('[item]\nserial = "SHARED"')
    for header, columns, own in (("Sensor", [sensors], "#B2"), ("Sensor,S/N", [sensors, serials], "S-2")):
        csv(f"{header},Reference,Reading", *columns, np.tile(x, 3), readings)
        assert run("report data.csv --by Sensor --tolerance 1 --job job.toml -o out") == 0
        entries = read("out/index.json")["sensors"]
        assert [entry["verdict"] for entry in entries] == ["pass", "fail", "pass"]
        assert (entries[1]["serial"], entries[1]["worst_error"]) == (own, pytest.approx(-4))
        page = Path("out", entries[1]["files"][0]).read_text(encoding="utf-8")
        assert own in page and "SHARED" not in page
        assert "-4.0" in Path("out/index.html").read_text(encoding="utf-8")
