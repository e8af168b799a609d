"""The cores that this process may use, which can be fewer than the host's."""

import math
import os
import sys
from contextlib import suppress
from pathlib import Path


def available_cores() -> int:
    if sys.platform != "linux":
        return os.cpu_count() or 1
    return math.ceil(min(len(os.sched_getaffinity(0)), cpu_quota()))


def cpu_quota(root: Path = Path("/")) -> float:
    """In cores. Docker's --cpus and Kubernetes's limits leave the affinity as it is."""
    mount, quotas = root / "sys/fs/cgroup", [math.inf]
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                groups = [Path(group), *Path(group).parents]
                quotas += (_quota(mount / controllers / g.relative_to("/")) for g in groups)
    return min(quotas)


def _quota(group: Path) -> float:
    for files in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):  # Versions 2 and 1.
        with suppress(OSError):
            quota, period = " ".join((group / file).read_text() for file in files).split()
            return math.inf if quota in ("max", "-1") else int(quota) / int(period)
    return math.inf
