import gzip
import json
import os
import pty
import resource
import subprocess

import pytest

import zoo
from tests.helpers import (
    EXAMPLES,
    UBIQUITIN,
    ZOO,
    a3m_text,
    mutated,
    needs_data,
    needs_program,
    pssm_text,
    random_profile,
    random_sequence,
    run_zoo,
)
from zoo.core.cache import cache_folder

FASTA = zoo.EXAMPLE_FASTA


def jsonl(*arguments, **options):
    run = run_zoo("predict", *arguments, "-m", "cnn", "--format", "jsonl", **options)
    assert run.returncode == 0, run.stderr
    return [json.loads(line) for line in run.stdout.splitlines()]


def test_the_command_agrees_with_python(esm2_35m):
    run = run_zoo("predict", FASTA, "--format", "jsonl", "--tasks", "ss3")
    assert run.stderr == "zoo: 3 proteins: 3 GLOB, 0 SP, 0 TM, 0 SP+TM, 0 BETA\n"
    for line, p in zip(run.stdout.splitlines(), esm2_35m.predict_many(EXAMPLES), strict=True):
        fields = json.loads(line)
        assert (fields["id"], fields["model"]) == (p.id, "esm2_35m")
        assert fields["labels"] == {"ss3": p.labels["ss3"]}
        assert fields["confidence"]["ss3"] == pytest.approx(p.confidence["ss3"], abs=0.00051)


def test_inputs_of_every_kind_keep_their_order(tmp_path):
    (tmp_path / "a.fa.gz").write_bytes(gzip.compress(b">zipped\nMKT\n"))
    (tmp_path / "matrix.txt").write_text(pssm_text("MKW", random_profile("MKW")))
    (tmp_path / "family.a3m").write_text(">q\nMKY\n>a\nMRaF\n")
    arguments = ["a.fa.gz", "-", "matrix.txt", "GATTACA", "family.a3m"]
    results = jsonl(*arguments, cwd=tmp_path, input=">piped\nMKV")
    assert [(r["id"], r["sequence"], r["used_profile"]) for r in results] == [
        ("zipped", "MKT", False),
        ("piped", "MKV", False),
        ("matrix", "MKW", True),
        ("protein_4", "GATTACA", False),
        ("family", "MKY", True),
    ]
    assert jsonl("--profile", tmp_path / "matrix.txt") == [results[2]]


def test_a_profile_changes_the_default_model(tmp_path):
    (tmp_path / "a.pssm").write_text(pssm_text("MKW", random_profile("MKW")))
    for arguments in (["MKW", "--profile", "a.pssm"], ["a.pssm"], ["--profile", "a.pssm"]):
        fields = json.loads(run_zoo("predict", *arguments, "-f", "jsonl", cwd=tmp_path).stdout)
        assert (fields["model"], fields["used_profile"]) == ("cnn_ensemble", True)


def test_the_model_follows_from_all_the_inputs(tmp_path):
    (tmp_path / "alone.a3m").write_text(">q\nMKW\n")
    (tmp_path / "family.a3m").write_text(a3m_text(UBIQUITIN))
    for files in (["alone.a3m", "family.a3m"], ["family.a3m", "alone.a3m"]):
        run = run_zoo("predict", *files, "-f", "jsonl", cwd=tmp_path)
        assert run.stdout.count('"model":"cnn_ensemble"') == 2
        assert "record 'alone' is the first with no profile" in run.stderr
    for mixed in (["family.a3m", FASTA], ["MKW", "family.a3m"], [FASTA, "-"]):
        run = run_zoo("predict", *mixed, cwd=tmp_path, input=a3m_text(UBIQUITIN))
        assert (run.returncode, run.stdout, "with --model" in run.stderr) == (2, "", True)


@pytest.mark.parametrize("filler", [b"\n", b"MKTAYIAKQR" * 10 + b"\n", b"M"])
def test_a_profile_that_expands_to_gigabytes_is_refused(tmp_path, filler):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))

    block = gzip.compress(filler * (10**7 // len(filler)))
    (tmp_path / "x.a3m.gz").write_bytes(gzip.compress(b">q\nMKT\n>h\n") + block * 300)
    run = run_zoo("predict", "x.a3m.gz", "-m", "cnn", cwd=tmp_path, preexec_fn=limit_memory)
    assert (run.returncode, run.stderr.count("\n")) == (2, 1) and "the limit of" in run.stderr


def test_profiles_from_a_folder(tmp_path, cnn):
    for p in EXAMPLES:
        (tmp_path / f"{p.id}.pssm").write_text(pssm_text(p.sequence, random_profile(p.sequence)))
    expected = [cnn.predict(p, random_profile(p.sequence)).labels for p in EXAMPLES]
    assert [result["labels"] for result in jsonl(FASTA, "--profile", tmp_path)] == expected


@needs_program("psiblast")
def test_profiles_from_a_database_are_cached_until_it_changes(tmp_path):
    def make_database(sequences):
        text = "".join(f">s{number}\n{sequence}\n" for number, sequence in enumerate(sequences))
        command = ["makeblastdb", "-dbtype", "prot", "-out", "db", "-title", "db"]
        environment = os.environ | {"BLAST_USAGE_REPORT": "false"}
        subprocess.run(command, input=text.encode(), cwd=folder, env=environment, check=True)

    def used():
        return [result["used_profile"] for result in jsonl(FASTA, "--database", folder / "db")]

    folder = tmp_path / "my databases"
    folder.mkdir()
    make_database([mutated(UBIQUITIN, 0.3, seed) for seed in range(5)] + [random_sequence(300)])
    assert used() == [True, False, False]
    (pssm,) = (p for p in cache_folder().rglob("*.pssm") if p.stat().st_size)
    pssm.write_text("")  # Only a run that reads the cache can see this.
    assert used() == [False, False, False]
    make_database([mutated(EXAMPLES[2].sequence, 0.3)])
    assert used() == [False, False, True]
    run = run_zoo("predict", "-", "--database", folder / "db", input=">x\nXXXX\n>y\nMKTW")
    assert (run.returncode, run.stdout.count("\tno\t")) == (0, 8)
    assert run.stderr.count("no profile") == 1
    assert run_zoo("predict", FASTA, "--database", tmp_path / "none").returncode == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["bad.fa"], "bad.fa: record 'b': '$' at residue 2 is not an amino acid"),
        ([FASTA, "missing.fa"], "missing.fa: No such file"),
        (["."], "is a folder"),
        ([FASTA, "--profile", "."], "record 'ubiquitin': no profile of that name"),
        ([FASTA, "-m", "cnn", "--tasks", "topology"], "no task 'topology'; it has ss8, ss3"),
        (
            [FASTA, "-m", "esm2_8m", "--profile", "."],
            "do are cnn, cnn_ensemble, conditioned_cnn, conditioned_cnn_ensemble, mul",
        ),
        ([FASTA, "--format", "xml"], "no format is called 'xml'"),
        ([FASTA, "-o", "out.csv"], "name one with --format"),
        ([FASTA, "-o", "nowhere/out.tsv"], "no such folder"),
        ([FASTA, "--format", "ss2"], "give -o a folder"),
        ([FASTA, "--resume"], "--resume needs"),
        ([FASTA, "-o", "a.tsv", "-o", "./a.tsv"], "given twice"),
        ([FASTA, "-o", "a.tsv", "-o", "a.html", "-f", "gff3"], "--format gff3 fits no output"),
    ],
)
def test_bad_input_exits_with_two_and_one_line(tmp_path, arguments, message):
    (tmp_path / "bad.fa").write_text(">a\nMKT\n>b\nM$T\n")
    run = run_zoo("predict", *arguments, cwd=tmp_path)
    assert (run.returncode, run.stdout, run.stderr.count("\n")) == (2, "", 1)
    assert message in run.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["bad.fa"]


def test_a_terminal_gets_colour_and_a_progress_bar():
    main, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm-256color", "NO_COLOR": ""}
    with subprocess.Popen(
        [*ZOO, "predict", FASTA], stdout=terminal, stderr=terminal, env=environment
    ):
        os.close(terminal)
        shown = b""
        with pytest.raises(OSError):  # How Linux ends a terminal.
            while data := os.read(main, 4096):
                shown += data
    os.close(main)
    assert b"100%" in shown and b"\x1b[38;5;" in shown
    assert f"  1 {UBIQUITIN[:60]}".encode() in shown


def test_list():
    rows = [line.split() for line in run_zoo("list").stdout.splitlines()[1:-2]]
    assert [row[0] for row in rows] == zoo.list_models()
    assert rows[0][1] == "ss8,ss3" and rows[4][-2] == "-"
    assert float(rows[1][2]) == pytest.approx(10 * float(rows[0][2]), rel=0.05)
    assert 50 < float(rows[0][-1]) < float(rows[0][-2]) < 100


@needs_data
def test_evaluate_scores_only_sets_that_a_model_was_kept_from():
    run = run_zoo("evaluate", "dna_129", "-m", "multitask")
    assert "dna_binding\tresidues\t37515\n" in run.stdout and "dna_binding\tmcc\t0." in run.stdout
    assert "no fair test" not in run.stderr
    assert "ts115 is no fair test of" in run_zoo("evaluate", "ts115", "-m", "multitask").stderr
    run = run_zoo("evaluate", "structure_fifth", "-m", "cnn")
    assert run.returncode == 2 and "no test set of cnn" in run.stderr
