import os
import resource
import signal
import subprocess
import sys
import time

import pytest

import zoo
from tests.helpers import ZOO, random_sequence, run_zoo

FASTA = zoo.EXAMPLE_FASTA
RECORDS = [f">p{number}\n{random_sequence(60, number)}\n" for number in range(12)]
# Three of these proteins a chunk, so that a small input has several.
SMALL_CHUNKS = "import zoo.cli, zoo.runtime.batching as b; b._CHUNK_RESIDUES = 300; zoo.cli.main()"


def start(*arguments):
    command = [sys.executable, "-c", SMALL_CHUNKS, "predict", "-", "-m", "cnn", *arguments]
    return subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A shell's background job ignores SIGINT, and so would its children.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def interrupted(output, *arguments):
    """A run that has saved some results and waits for more input."""
    process = start("-o", str(output), *arguments)
    process.stdin.write("".join(RECORDS[:5]))
    process.stdin.flush()
    deadline = time.monotonic() + 60
    while not list(output.parent.glob(".zoo-*/progress.json")):
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.02)
    return process


def finish(output, *arguments, records=RECORDS):
    return run_zoo("predict", "-", "-m", "cnn", "-o", output, *arguments, input="".join(records))


@pytest.mark.parametrize(("name", "stop"), [("o.tsv", signal.SIGKILL), ("o.html", signal.SIGINT)])
def test_an_interrupted_run_keeps_the_old_output_and_resumes(tmp_path, name, stop):
    output = tmp_path / name
    finish(output)
    expected = output.read_bytes()
    output.write_text("earlier")
    output.chmod(0o600)
    with interrupted(output) as process:
        assert "another run is writing" in finish(output).stderr
        process.send_signal(stop)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode != 0 and output.read_text() == "earlier"
    with next(tmp_path.glob(".zoo-*/results")).open("a") as file:
        file.write("half a record")

    for other in (
        finish(output, "--resume", records=RECORDS[1:]),
        finish(output, "--resume", "--tasks", "ss3"),
    ):
        assert (other.returncode, "cannot resume" in other.stderr) == (2, True)
    assert finish(output, "--resume").stderr == "zoo: resuming after 3 proteins\n"
    assert output.read_bytes() == expected
    assert output.stat().st_mode & 0o777 == 0o600
    assert list(tmp_path.iterdir()) == [output]


def test_a_run_that_met_a_bad_record_resumes_once_it_is_mended(tmp_path):
    with start("-o", str(tmp_path / "out"), "-f", "ss2") as process:
        process.communicate("".join(RECORDS[:7]) + ">bad\nM$\n")
    assert process.returncode == 2 and not (tmp_path / "out").exists()
    assert "after 6 proteins" in finish(tmp_path / "out", "-f", "ss2", "--resume").stderr
    assert {path.name for path in (tmp_path / "out").iterdir()} == {f"p{n}.ss2" for n in range(12)}


def test_a_folder_gets_one_safely_named_file_a_protein(tmp_path):
    records = [
        f">{name}\nMKT{'A' * n}\n" for n, name in enumerate(["../x", "a", "A", "a", "=cmd()"])
    ]
    assert finish(tmp_path / "out", "-f", "horiz", records=records).returncode == 0
    names = {str(path.relative_to(tmp_path / "out")) for path in tmp_path.rglob("*.horiz")}
    assert names == {f"{stem}.horiz" for stem in ("_._x", "a", "A~2", "a~3", "_cmd__")}
    assert "AA: MKTAAA\n" in (tmp_path / "out/a~3.horiz").read_text()


def test_an_input_is_never_overwritten(tmp_path):
    source = tmp_path / "in.txt"
    source.write_text(RECORDS[0])
    (tmp_path / "link.txt").symlink_to(source)
    with source.open() as piped:
        runs = [
            run_zoo("predict", source, "-o", tmp_path / "link.txt"),
            run_zoo("predict", "-", "-o", source, input=None, stdin=piped),
        ]
    assert [(run.returncode, "is an input" in run.stderr) for run in runs] == [(2, True)] * 2
    assert source.read_text() == RECORDS[0]


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run(
        [*ZOO, "predict", FASTA, "-m", "cnn"], stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert run.stderr == b""


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_one_line_and_keeps_the_old_output(tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    output = tmp_path / "out.tsv"
    output.write_text("earlier")
    runs = [
        run_zoo("predict", FASTA, "-m", "cnn", "-o", "/dev/full"),
        run_zoo("predict", FASTA, "-m", "cnn", "-o", output, preexec_fn=limit_file_size),
    ]
    assert [(run.returncode, run.stderr.count("\n")) for run in runs] == [(1, 1)] * 2
    assert list(tmp_path.iterdir()) == [output] and output.read_text() == "earlier"
