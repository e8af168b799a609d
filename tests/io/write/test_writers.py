import csv
import io
import json
import os
import re
import subprocess
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import zoo
from tests.helpers import FORMATS as SAMPLES
from tests.helpers import make_prediction, needs_program, needs_samples
from zoo.io.escape import file_stem
from zoo.io.write.formats import FORMATS, choose_format
from zoo.tasks.own import own_task

EVERY_TASK = {
    "ss8": "HGIEBTSCCHHH",
    "ss3": "HHHEECCCCHHH",
    "sa_relative": "BBBEEEEEEBBB",
    "sa_absolute": "BBBEEEEEEEEE",
    "topology": "SSOMMIMORBBI",
    "signal_peptide": "SS..........",
    "coiled_coil": "..abcd.efga.",
    "dna_binding": "BBB.........",
    "protein_binding": "......BBBBBB",
}
HOSTILE = ["=cmd()", "-1+2", "@SUM(A1)", '"=1"', "<script>", "../x", "a\tb\nc", "\x1b[2J", "a;b=%"]


def render(name, *predictions):
    format, first = FORMATS[name], predictions[0]
    body = "".join(map(format.record, predictions))
    return format.header(first.own_tasks) + body + format.footer()


def table(text):
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


def test_tsv():
    assert render("tsv", make_prediction({"ss3": "HC"}, sequence="MK")) == (
        "id\tposition\tresidue\tss3\tss3_confidence\tprofile\tmodel\tversion\n"
        f"p\t1\tM\tH\t0.750\tno\ttoy\t{zoo.__version__}\n"
        f"p\t2\tK\tC\t0.750\tno\ttoy\t{zoo.__version__}\n"
    )


def test_a_finding_has_its_probability_whatever_the_label():
    prediction = make_prediction({"ss3": "HC", "dna_binding": "B."})
    frame = pd.read_csv(io.StringIO(render("tsv", prediction)), sep="\t")
    assert list(frame.filter(like="_probability")) == ["dna_binding_probability"]
    assert frame["dna_binding_probability"].tolist() == [0.75, 0.25]
    assert json.loads(render("jsonl", prediction))["probability"] == {"dna_binding": [0.75, 0.25]}


@pytest.mark.parametrize("format", sorted(FORMATS.keys() - {"3line", "mature"}))
def test_a_format_records_the_model_and_the_version(format):
    text = render(format, replace(make_prediction({"ss3": "HC"}), model="mine", version="7.1"))
    assert "mine" in text and "7.1" in text


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("......", ("GLOB", "", "")),
        ("SS....", ("SP", "S1-2", "")),
        ("IMMORROMI", ("TM", "i2-3oR5-6o8-8i", "inside")),
        ("MMMIII", ("TM", "1-3i", "outside")),
        ("SSOMMI", ("SP+TM", "S1-2o4-5i", "outside")),
        ("SSIBBOBBI", ("BETA", "S1-2i4-5o7-8i", "inside")),
    ],
)
def test_the_summary_has_the_class_and_the_topology(labels, expected):
    (row,) = table(render("summary", make_prediction({"topology": labels})))
    assert (row["class"], row["topology"], row["n_terminus"]) == expected


def test_the_summary_says_where_to_trim_a_construct():
    labels = {"disorder": "..DD" + "." * 9 + "D", "signal_peptide": "." * 14}
    proteins = make_prediction(labels), make_prediction(labels | {"disorder": "D" * 14})
    some, none = table(render("summary", *proteins))
    assert (some["ordered_start"], some["ordered_end"], none["ordered_start"]) == ("5", "13", "")
    assert some["signal_peptide_probability"] == "0.25"


def test_mature_sequences_are_those_that_lose_a_signal_peptide():
    proteins = [
        make_prediction({"signal_peptide": labels}, labels, "MKTA", "a note")
        for labels in ("SS..", "....", "SSSS")
    ]
    assert render("mature", *proteins) == ">SS.. a note\nTA\n"


def test_the_terminal_lists_findings_and_has_no_row_of_dots():
    labels = dict.fromkeys(("coiled_coil", "dna_binding", "disorder"), "." * 70)
    labels |= {"ss8": "H" * 70, "topology": "I" * 9 + "M" * 21 + "O" * 40}
    prediction = make_prediction(labels | {"disorder": "." * 66 + "DDDD"}, sequence="A" * 70)
    assert render("text", prediction).split(")\n")[1].splitlines() == [
        "  * disordered 67-70",
        "  * membrane helix 10-30",
        "  * N-terminus inside",
        "",
        "       1 " + "A" * 60,
        "     ss8 " + "H" * 60,
        "         " + "7" * 60,
        "",
        "      61 " + "A" * 10,
        "disorder       DDDD",
        "     ss8 " + "H" * 10,
        "         " + "7" * 10,
    ]


@given(st.text(), st.text("HEC", min_size=1))
def test_jsonl_round_trips(name, labels):
    (line,) = render("jsonl", make_prediction({"ss3": labels}, name)).encode().splitlines()
    fields = json.loads(line)
    assert (fields["id"], fields["model"], fields["labels"]) == (name, "toy", {"ss3": labels})
    assert fields["confidence"] == {"ss3": [0.75] * len(labels)}


@pytest.mark.parametrize("format", ["tsv", "summary"])
@given(name=st.text() | st.sampled_from(HOSTILE))
def test_an_id_stays_one_cell_of_text(format, name):
    (row,) = table(render(format, make_prediction({"ss3": "H"}, name)))
    assert row["profile"] == "no"
    assert row["id"].isprintable() and not row["id"].startswith(("=", "+", "-", "@"))


@pytest.mark.parametrize("format", ["text", "3line", "gff3", "jalview"])
@pytest.mark.parametrize("name", HOSTILE)
def test_an_id_adds_no_line_field_or_control_code(format, name):
    hostile, tame = (render(format, make_prediction({"ss3": "HE"}, n)) for n in (name, "p"))
    assert re.findall(r"[\x00-\x1f]", hostile) == re.findall(r"[\x00-\x1f]", tame)


@given(st.text() | st.sampled_from([*HOSTILE, "..", "NUL", "x" * 300]))
def test_file_names_are_safe(name):
    assert re.fullmatch(r"\w[\w.-]{0,120}", file_stem(name), re.ASCII)
    assert file_stem(name).upper() != "NUL"


def test_summary():
    (row,) = table(render("summary", make_prediction(EVERY_TASK)))
    expected = {
        "length": "12",
        "helix": "0.5",
        "exposed_absolute": "0.75",
        "membrane_helices": "2",
        "membrane_strands": "1",
        "cleavage_site": "2",
        "coiled_coils": "2",
        "dna_binding": "0.25",
    }
    assert {key: row[key] for key in expected} == expected


def test_the_summary_leaves_out_long_runs_of_x():
    some = make_prediction({"ss3": "HE" + "C" * 10}, sequence="MK" + "X" * 10)
    only = make_prediction({"ss3": "C" * 10}, sequence="X" * 10)
    rows = [(r["unknown"], r["helix"], r["coil"]) for r in table(render("summary", some, only))]
    assert rows == [("10", "0.5", "0.0"), ("10", "", "")]


def test_gff3_features():
    prediction = make_prediction({"ss3": "CHHE", "coiled_coil": ".abc"}, "a;b c")
    rows = [line.split("\t") for line in render("gff3", prediction).splitlines()[1:]]
    assert {unquote(row[0]) for row in rows} == {"a;b c"}
    assert [row[2:6] for row in rows[1:]] == [
        ["peptide_helix", "2", "3", "0.750"],
        ["beta_strand", "4", "4", "0.750"],
        ["coiled_coil", "2", "4", "0.750"],
    ]


@needs_program("gt")
def test_genometools_accepts_the_gff3(tmp_path):
    predictions = [make_prediction(EVERY_TASK, name) for name in [*HOSTILE, "p", "p", ">é"]]
    (tmp_path / "out.gff3").write_text(render("gff3", *predictions))
    command = ["gt", "gff3validator", "-typecheck", "so", tmp_path / "out.gff3"]
    assert subprocess.run(command, capture_output=True).stdout == b"input is valid GFF3\n"


def through_jalview(folder, *predictions):
    """The rows that Jalview's own parser finds, each with the place of its sequence."""
    (folder / "p.fa").write_text("".join(f">{p.id}\n{p.sequence}\n" for p in predictions))
    with (folder / "p.jva").open("wb") as file:
        FORMATS["jalview"].copy_whole(io.BytesIO(render("jalview", *predictions).encode()), file)
    java = ["java", "-Djava.awt.headless=true", f"-Duser.home={folder}"]
    program = ["-cp", "/usr/share/java/jalview.jar", Path(__file__).with_name("ReadJalview.java")]
    output = subprocess.check_output([*java, *program, "p.fa", "p.jva"], cwd=folder, text=True)
    return [line.rstrip(" -") for line in output.splitlines() if line.startswith("sequence")]


@needs_program("jalview")
def test_jalview_reads_the_annotations(tmp_path):
    prediction = make_prediction({"ss3": "CHEC", "topology": "IMO."}, sequence="MKTA")
    assert through_jalview(tmp_path, prediction) == [
        "sequence1 structure - H:0.0 E:0.0",
        "sequence1 ss3 C:0.75 H:0.75 E:0.75 C:0.75",
        "sequence1 topology I:0.75 M:0.75 O:0.75 .:0.75",
    ]


@needs_program("jalview")
def test_jalview_gives_each_row_to_its_own_sequence(tmp_path):
    names = ["dup", "DOM/12-13", "dup", "DOM/40-41", "plain", "DUP"]
    predictions = [
        make_prediction({"ss8": letter * 2}, name)
        for letter, name in zip("HGIEBT", names, strict=True)
    ]
    rows = [row for row in through_jalview(tmp_path, *predictions) if ":" in row]
    assert rows == [f"sequence{n} ss8 {k}:0.75 {k}:0.75" for n, k in enumerate("HGIEBT", 1)]


def features(prediction):
    return [line.split("\t")[2:5] for line in render("gff3", prediction).splitlines()[2:]]


def test_a_run_of_x_splits_no_feature():
    sequence = "MK" + "X" * 10 + "AAAA" + "X" * 10 + "AA" + "X" * 12
    topology = "S" * 8 + "O" * 6 + "M" * 13 + "II" + "M" * 11
    labels = {"topology": topology, "signal_peptide": "S" * 8 + "." * 32}
    prediction = make_prediction(labels | {"coiled_coil": "abcdefg" * 4 + "." * 12}, "p", sequence)
    (row,) = table(render("summary", prediction))
    assert (row["cleavage_site"], row["membrane_helices"], row["coiled_coils"]) == ("8", "1", "1")
    found = features(prediction)
    assert ["signal_peptide", "1", "8"] in found and ["coiled_coil", "1", "28"] in found
    assert [f for f in found if f[0] == "transmembrane_helix"] == [
        ["transmembrane_helix", "15", "27"]
    ]


def test_only_the_inside_of_a_helical_protein_is_cytoplasm():
    barrel, helical = (features(make_prediction({"topology": x})) for x in ("IBOBI", "IMOMI"))
    assert {term for term, *_ in barrel[::2]} == {"non_cytoplasmic_polypeptide_region"}
    assert helical[0][0] == helical[-1][0] == "cytoplasmic_polypeptide_region"


@pytest.mark.parametrize(("letters", "rare"), [("YN", "Y"), ("10", ""), ("x-", "")])
def test_a_users_background_class_is_no_feature(letters, rare):
    labels, task = letters[1] + letters, own_task("site", letters, rare)
    probabilities = {"site": np.full((3, 2), 0.5)}
    prediction = zoo.Prediction(
        "p", "MKT", "m", {"site": labels}, probabilities, tasks={"site": task}
    )
    assert features(prediction) == [["polypeptide_region", "2", "2"]]


def test_ss2_columns_are_coil_helix_strand():
    text = render("ss2", make_prediction({"ss3": "HC"}, sequence="MK"))
    assert text.splitlines()[1:] == [
        "",
        "   1 M H   0.125  0.750  0.125",
        "   2 K C   0.750  0.125  0.125",
    ]


@needs_samples
def test_psipred_formats_are_laid_out_like_s4preds():
    ss2, horiz = ((SAMPLES / f"s4pred_1qys.{e}").read_text() for e in ("ss2", "horiz"))
    rows = np.array([line.split() for line in ss2.splitlines()[2:]])
    labels, probabilities = "".join(rows[:, 2]), rows[:, [4, 5, 3]].astype(float)
    theirs = zoo.Prediction(
        "p", "".join(rows[:, 1]), "s4pred", {"ss3": labels}, {"ss3": probabilities}, zoo.TASKS
    )
    assert render("ss2", theirs).splitlines()[1:] == ss2.splitlines()[1:]

    def layout(text):
        return re.sub(r"(?m)(?<=^Conf: )\d+|(?<=^Pred: )\w+", lambda m: "#" * len(m[0]), text)

    assert (
        layout(render("horiz", theirs)).strip().split("\n")[1:]
        == layout(horiz).strip().split("\n")[1:]
    )


def test_horiz_confidence_is_the_lead_over_the_next_class():
    assert "Conf: 66\nPred: HE\n" in render("horiz", make_prediction({"ss3": "HE"}))


@pytest.mark.parametrize(
    ("output", "terminal", "expected"),
    [
        ("-", True, "text"),
        ("-", False, "tsv"),
        (os.devnull, False, "tsv"),
        ("a.GFF", False, "gff3"),
        ("a.summary.tsv", False, "summary"),
        ("a.b.jsonl", False, "jsonl"),
        ("a.jsonl.GZ", False, "jsonl"),
    ],
)
def test_the_format_follows_the_output(output, terminal, expected):
    assert choose_format(None, Path(output), terminal).name == expected
