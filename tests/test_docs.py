import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("model_cards/*.md")]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_python_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)), {})
    assert "HHHHHH" in capsys.readouterr().out


def test_links_lead_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\(([^):#]+)#?([^):]*)\)", page.read_text("utf-8")):
            assert (page.parent / path).exists(), (page, path)
            if anchor:
                heading = "# " + anchor.replace("-", " ")
                assert heading in (page.parent / path).read_text("utf-8").lower(), (page, anchor)
