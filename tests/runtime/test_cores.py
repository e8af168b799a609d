import math
import subprocess
import sys

import pytest

from zoo.runtime.cores import cpu_quota


@pytest.mark.parametrize(
    ("groups", "files", "cores"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, 1.5),
        ("0::/", {"cpu.max": "max 100000"}, math.inf),
        ("0::/job/step", {"job/cpu.max": "300000 100000", "job/step/cpu.max": "max 100000"}, 3),
        (
            "5:memory:/docker/a\n4:cpu,cpuacct:/docker/a",
            {"cpu,cpuacct/cpu.cfs_quota_us": "200000", "cpu,cpuacct/cpu.cfs_period_us": "100000"},
            2,
        ),
        ("4:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, math.inf),
    ],
)
def test_a_containers_quota_is_read(tmp_path, groups, files, cores):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert cpu_quota(tmp_path) == cores


@pytest.mark.skipif(sys.platform != "linux", reason="needs CPU affinity")
def test_a_pinned_process_starts_no_threads_for_other_cores():
    code = (
        "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); import zoo;"
        "count = lambda: len(os.listdir('/proc/self/task')); zoo.load('cnn').predict('M');"
        "before = count(); one = zoo.load('cnn'); one.predict('M'); print(count() - before);"
        "two = zoo.load('cnn', threads=2); two.predict('M'); print(count() - before)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["0", "1"]
