import os
from importlib.metadata import version

import zoo
from tests.helpers import run_zoo


def test_the_version_is_the_packages():
    assert run_zoo("--version").stdout == f"zoo {zoo.__version__}\n"
    assert zoo.__version__ == version("protein-zoo")


def test_help_lists_the_tasks_and_gives_flags_no_type():
    text = run_zoo("predict", "-h").stdout
    assert all(task in text for task in zoo.TASKS) and "--resume" in text and "bool" not in text


def test_a_shell_completes_models_and_tasks():
    def complete(line):
        words = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        return run_zoo(env=os.environ | words | {"_ZOO_COMPLETE": "complete_bash"}).stdout.split()

    assert complete("zoo predict --model cnn") == ["cnn", "cnn_ensemble"]
    assert complete("zoo predict --tasks ss3,to") == ["ss3,topology"]
