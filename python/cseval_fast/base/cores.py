"""How many cores this process may use without taking them from others."""

import os
import sys
from contextlib import suppress
from functools import cache

_CGROUP_ROOT, _OWN_CGROUPS = "/sys/fs/cgroup", "/proc/self/cgroup"
_NO_LIMIT = sys.maxsize

# MPI and Slurm's srun say in these how many tasks they have started on this machine.
_TASK_COUNTS = ("OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "SLURM_STEP_TASKS_PER_NODE")


def available_cores() -> int:
    """Return this process's share of the cores that the system, a container or Slurm allow."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else _NO_LIMIT
    # MPI and Slurm often bind each task to cores of its own, so it is the whole that is divided.
    whole = min(_whole_machine(), _number_in("SLURM_CPUS_ON_NODE") or _NO_LIMIT)
    tasks = next(filter(None, map(_number_in, _TASK_COUNTS)), 1)
    own = min(allowed, whole // tasks, _number_in("SLURM_CPUS_PER_TASK") or _NO_LIMIT)
    # The ranks that torchrun starts all inherit the cores of one task.
    ranks = _number_in("LOCAL_WORLD_SIZE") if tasks == 1 else None
    return max(1, own // (ranks or 1))


def _number_in(variable: str) -> int | None:
    """Return the number that the variable starts with. Slurm writes lists such as 4(x2),3."""
    text = os.environ.get(variable, "").partition("(")[0].partition(",")[0]
    return int(text) if text.isdecimal() else None


@cache
def _whole_machine() -> int:
    """Return the machine's cores, or the lowest CPU quota of our control groups, rounded up."""
    quotas = [os.cpu_count() or 1]
    for line in _text_of(_OWN_CGROUPS).splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers:  # Version 2 has one hierarchy, and both numbers in one file.
            root, names = _CGROUP_ROOT, ["cpu.max"]
        elif "cpu" in controllers.split(","):
            root, names = f"{_CGROUP_ROOT}/cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
        else:
            continue
        # The quotas of parents count too, and a container may see its own group as the root.
        parts = path.rstrip("/").split("/")
        for depth in range(1, len(parts) + 1):
            folder = root + "/".join(parts[:depth])
            numbers = " ".join(_text_of(f"{folder}/{name}") for name in names).split()
            if len(numbers) == 2 and numbers[0].isdecimal():  # No limit is "max" or -1.
                quotas.append(-(-int(numbers[0]) // int(numbers[1])))
    return min(quotas)


def _text_of(path: str) -> str:
    with suppress(OSError), open(path, "rb") as file:
        return os.fsdecode(file.read())
    return ""
