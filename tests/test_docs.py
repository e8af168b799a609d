import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from distributed import LocalCluster

import zoo
from tests.helpers import EXAMPLES, mutated, needs_program, random_sequence

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("model_cards/*.md")]


def examples(page, language):
    """But for those that a comment above them excuses."""
    return "".join(re.findall(f"(?<!-->\n)```{language}\n(.*?)```", page.read_text("utf-8"), re.S))


def write_the_files_that_the_examples_name(folder):
    (folder / "profiles").mkdir()
    for protein in EXAMPLES:
        rows = [protein.sequence, *(mutated(protein.sequence, 0.3, seed) for seed in range(4))]
        (folder / "profiles" / f"{protein.id}.a3m").write_text("".join(f">s\n{r}\n" for r in rows))
    shutil.copy(folder / "profiles" / "ubiquitin.a3m", folder / "protein.a3m")
    (folder / "protein.fasta").write_text(f">ubiquitin\n{EXAMPLES[0].sequence}\n")
    for name in ("a.fasta", "proteins.fasta", "proteome.fasta"):
        shutil.copy(zoo.EXAMPLE_FASTA, folder / name)
    for name, seeds in [("sites.3line", range(20)), ("test.3line", range(20, 23))]:
        sequences = [random_sequence(60, seed) for seed in seeds]
        labels = [re.sub("[^1]", "0", re.sub("[RK]", "1", s)) for s in sequences]
        (folder / name).write_text("".join(map(">p\n{}\n{}\n".format, sequences, labels)))
    setup = "gzip < a.fasta > b.fasta.gz; makeblastdb -dbtype prot -in a.fasta -out uniref90"
    environment = os.environ | {"BLAST_USAGE_REPORT": "false"}
    subprocess.run(setup, shell=True, cwd=folder, env=environment, check=True)


@needs_program("mmseqs")
@needs_program("makeblastdb")
@pytest.mark.parametrize("page", [p for p in PAGES if examples(p, "sh")], ids=lambda p: p.name)
def test_shell_examples_run(page, tmp_path, monkeypatch):
    write_the_files_that_the_examples_name(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    script = examples(page, "sh")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=script.count("--cluster"), **options) as cluster:
        monkeypatch.setenv("SCHEDULER", cluster.scheduler_address)
        subprocess.run(["bash", "-euo", "pipefail", "-c", script], cwd=tmp_path, check=True)


@pytest.mark.parametrize("page", [p for p in PAGES if examples(p, "python")], ids=lambda p: p.name)
def test_python_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(examples(page, "python"), {})
    assert "HHHHHH" in capsys.readouterr().out


def test_links_lead_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\(([^):#]+)#?([^):]*)\)", page.read_text("utf-8")):
            assert (page.parent / path).exists(), (page, path)
            if anchor:
                heading = "# " + anchor.replace("-", " ")
                assert heading in (page.parent / path).read_text("utf-8").lower(), (page, anchor)
