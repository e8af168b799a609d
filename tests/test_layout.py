"""What import-linter cannot see: which folders may know the name of a task or of a family."""

import re
from pathlib import Path

from zoo.tasks import HEADS

ROOT = Path(__file__).parent.parent
SOURCES = [
    path.relative_to(ROOT).as_posix()
    for pattern in ("zoo/**/*.py", "zoo/**/*.js", "export/zoo_export/*.py")
    for path in ROOT.glob(pattern)
]


def files_that_match(pattern, allowed):
    found = [name for name in SOURCES if re.search(pattern, (ROOT / name).read_text("utf-8"))]
    assert any(name.startswith(allowed) for name in found)
    return [name for name in found if not name.startswith(allowed)]


def test_only_tasks_data_and_recipes_name_a_task():
    names = "|".join(task.name for task in HEADS)
    allowed = ("zoo/tasks/", "zoo/data/", "zoo/training/recipes.py")
    assert files_that_match(f"[\"']({names})[\"']", allowed) == []


def test_only_the_families_name_their_classes():
    assert files_that_match(r"(Esm2|BusiaJaitly|Multitask)Architecture", "zoo/families/") == []
