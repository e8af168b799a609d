import gzip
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
# With long titles, so that five are more than is read to tell a file's format.
RECORDS = [f">p{n} {'-' * 20_000}\n{random_sequence(60, n)}\n" for n in range(12)]
# Three of these proteins a chunk, so that a small input has several.
SMALL_CHUNKS = "import zoo.cli, zoo.runtime.batching as b; b._CHUNK_RESIDUES = 300; zoo.cli.main()"


def start(*arguments):
    command = [sys.executable, "-c", SMALL_CHUNKS, "predict", "-", "-m", "esm2_8m", *arguments]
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
    return run_zoo(
        "predict", "-", "-m", "esm2_8m", "-o", output, *arguments, input="".join(records)
    )


@pytest.mark.parametrize(("name", "stop"), [("o.tsv", signal.SIGKILL), ("o.html", signal.SIGINT)])
def test_an_interrupted_run_keeps_the_old_output_and_resumes(tmp_path, name, stop):
    output = tmp_path / name
    totals = finish(output).stderr
    expected = output.read_bytes()
    output.write_text("earlier")
    output.chmod(0o600)
    with interrupted(output) as process:
        assert "another run is writing" in finish(output).stderr
        process.send_signal(stop)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode != 0 and output.read_text() == "earlier"
    with next(tmp_path.glob(".zoo-*/results0")).open("a") as file:
        file.write("half a record")
    assert "add --resume to continue it, or --restart" in finish(output).stderr

    for other in (
        finish(output, "--resume", records=RECORDS[1:]),
        finish(output, "--resume", "--tasks", "ss3"),
    ):
        assert (other.returncode, "cannot resume" in other.stderr) == (2, True)
    assert finish(output, "--resume").stderr == "zoo: resuming after 3 proteins\n" + totals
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
        [*ZOO, "predict", FASTA, "-m", "esm2_8m"], stdout=writer, stderr=subprocess.PIPE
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
        run_zoo("predict", FASTA, "-m", "esm2_8m", "-o", "/dev/full"),
        run_zoo("predict", FASTA, "-m", "esm2_8m", "-o", output, preexec_fn=limit_file_size),
    ]
    assert [(run.returncode, run.stderr.count("\n")) for run in runs] == [(1, 1)] * 2
    assert list(tmp_path.iterdir()) == [output] and output.read_text() == "earlier"


def test_damaged_progress_is_one_line_and_can_be_discarded(tmp_path):
    output = tmp_path / "o.tsv"
    with interrupted(output) as process:
        process.kill()
    next(tmp_path.glob(".zoo-*/progress.json")).write_text("")
    run = finish(output, "--resume")
    assert (run.returncode, run.stderr.count("\n")) == (2, 1) and "damaged" in run.stderr
    assert finish(output, "--restart").stderr.startswith("zoo: 12 proteins: ")
    assert list(tmp_path.iterdir()) == [output] and output.read_text().count("\n") == 721


@pytest.mark.parametrize(("has_old_results", "renames"), [(True, 5), (False, 1)])
def test_a_kill_while_a_folder_is_filled_mixes_nothing_and_resumes(
    tmp_path, has_old_results, renames
):
    folder, names = tmp_path / "out", [f"p{n}.ss2" for n in range(12)]
    if has_old_results:
        folder.mkdir()
        for name in [*names, "notes"]:
            (folder / name).write_text("old")
    killed = f"""if True:
        import os, pathlib, zoo.cli
        replace, done = pathlib.Path.replace, []
        def replace_and_die(path, target):
            replace(path, target)
            done.extend([path] * ("staged" in str(path)))
            if len(done) == {renames}:
                os.kill(os.getpid(), 9)
        pathlib.Path.replace = replace_and_die
        zoo.cli.main()"""
    options = ["-m", "esm2_8m", "-f", "ss2", "-o", folder]
    command = [sys.executable, "-c", killed, "predict", "-", *options]
    assert subprocess.run(command, input="".join(RECORDS), text=True).returncode == -9
    assert {path.read_text()[:9] for path in folder.glob("*.ss2")} == {"# PSIPRED"}
    assert "resuming after 12 proteins" in finish(folder, "-f", "ss2", "--resume").stderr
    assert {path.name for path in folder.iterdir()} == {*names, *["notes"] * has_old_results}
    assert list(tmp_path.iterdir()) == [folder]


def test_several_outputs_equal_those_of_separate_runs(tmp_path):
    others = ["-o", str(tmp_path / "a.summary.GZ"), "-o", str(tmp_path / "out"), "-f", "ss2"]
    with interrupted(tmp_path / "a.jva", *others) as process:
        process.kill()
    assert "resuming after 3" in finish(tmp_path / "a.jva", *others, "--resume").stderr
    assert (tmp_path / "a.jva").read_text() == finish("-", "-f", "jalview").stdout
    summary = gzip.decompress((tmp_path / "a.summary.GZ").read_bytes()).decode()
    assert summary == finish("-", "-f", "summary", "-o", tmp_path / "b.tsv").stdout
    assert len(list(tmp_path.glob("out/*"))) == 12 and (tmp_path / "b.tsv").exists()


@pytest.mark.parametrize("output", ["p0.ss2", "."])
def test_a_read_only_file_is_kept(tmp_path, output):
    (tmp_path / "p0.ss2").write_text("earlier")
    (tmp_path / "p0.ss2").chmod(0o444)
    run = finish(tmp_path / output, "-f", "ss2", records=RECORDS[:1])
    assert (run.returncode, "is read-only" in run.stderr) == (2, True)
    assert (tmp_path / "p0.ss2").read_text() == "earlier"


def in_a_shell(arguments, folder):
    command = ["bash", "-c", f'"$@" {arguments}', "-", *ZOO, "predict", FASTA, "-f", "3line"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize("target", ["/dev/fd/1 >>log", "/dev/stderr 2>>log", "link 3>>log"])
def test_a_descriptor_is_appended_to(tmp_path, target):
    (tmp_path / "log").write_text("earlier\n")
    (tmp_path / "link").symlink_to("/dev/fd/3")
    assert in_a_shell(f"-o {target}", tmp_path).returncode == 0
    assert (tmp_path / "log").read_text() == "earlier\n" + in_a_shell("", tmp_path).stdout


def test_closed_standard_streams(tmp_path):
    run = in_a_shell(">&-", tmp_path)
    assert (run.returncode, run.stderr) == (1, "zoo: error: the output is closed\n")
    assert in_a_shell("-m cnn -o file <&- >&- 2>&-", tmp_path).returncode == 0
    assert in_a_shell("-m cnn 2>&-", tmp_path).stdout == (tmp_path / "file").read_text()


@pytest.mark.parametrize("module", ["numpy", "typer", "onnxruntime", "xopen"])
def test_ctrl_c_during_start_up_is_quiet(module):
    code = f"""if True:
        import signal, sys
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def interrupt(event, arguments):
            if event == "import" and arguments[0] == {module!r}:
                signal.raise_signal(signal.SIGINT)
        sys.addaudithook(interrupt)
        import zoo.cli
        zoo.cli.main()"""
    run = subprocess.run([sys.executable, "-c", code, "predict", FASTA], capture_output=True)
    assert (run.returncode, run.stderr) == (130, b"")
