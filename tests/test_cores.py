"""The default number of threads, on made-up machines."""

import os

import pytest

from cseval_fast.base import cores
from cseval_fast.base.parallel import map_in_batches, thread_count


@pytest.fixture
def machine(monkeypatch, tmp_path):
    """Return a function that sets up a machine with 64 cores, and gives its default threads."""

    def threads(environment=None, allowed=64, groups="", files=None):
        monkeypatch.setattr(os, "cpu_count", lambda: 64)
        monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(allowed), raising=False)
        monkeypatch.setattr(os, "environ", environment or {})
        monkeypatch.setattr(cores, "_CGROUP_ROOT", str(tmp_path))
        monkeypatch.setattr(cores, "_OWN_CGROUPS", str(tmp_path / "own"))
        for name, text in {"own": groups, **(files or {})}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text + "\n" * bool(text))
        cores._whole_machine.cache_clear()
        return thread_count(None)

    yield threads
    cores._whole_machine.cache_clear()


@pytest.mark.parametrize(
    ("environment", "allowed", "expected"),
    [
        ({}, 64, 64),
        ({}, 6, 6),
        ({"SLURM_CPUS_PER_TASK": "8"}, 64, 8),
        ({"SLURM_CPUS_ON_NODE": "12"}, 64, 12),
        ({"SLURM_CPUS_ON_NODE": "32", "SLURM_STEP_TASKS_PER_NODE": "4(x2),3"}, 64, 8),
        ({"LOCAL_WORLD_SIZE": "8"}, 64, 8),
        ({"LOCAL_WORLD_SIZE": "4", "SLURM_CPUS_PER_TASK": "32"}, 32, 8),
        ({"LOCAL_WORLD_SIZE": "8"}, 2, 1),
        # Tasks that are bound to cores of their own are not divided a second time.
        ({"OMPI_COMM_WORLD_LOCAL_SIZE": "4"}, 16, 16),
        ({"MPI_LOCALNRANKS": "4", "LOCAL_WORLD_SIZE": "4"}, 64, 16),
        ({"SLURM_CPUS_PER_TASK": "", "LOCAL_WORLD_SIZE": "0", "MPI_LOCALNRANKS": "x"}, 64, 64),
    ],
)
def test_allocations_and_ranks(machine, environment, allowed, expected):
    assert machine(environment, allowed) == expected


@pytest.mark.parametrize(
    ("groups", "files", "expected"),
    [
        ("0::/", {"cpu.max": "250000 100000"}, 3),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/a/b", {"a/cpu.max": "400000 100000", "a/b/cpu.max": "max 100000"}, 4),
        ("0::/a:b", {"a:b/cpu.max": "10000 100000"}, 1),
        (
            "3:cpuset:/\n2:cpu,cpuacct:/docker/abc",
            {"cpu/cpu.cfs_quota_us": "200000", "cpu/cpu.cfs_period_us": "100000"},
            2,
        ),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
    ],
)
def test_quotas(machine, groups, files, expected):
    assert machine(groups=groups, files=files) == expected


def test_ranks_share_a_quota_and_a_stated_number_wins(machine):
    quota = {"cpu.max": "800000 100000"}
    assert machine({"LOCAL_WORLD_SIZE": "2"}, groups="0::/", files=quota) == 4
    assert thread_count(20) == 20


@pytest.mark.parametrize("count", [0, 1, 5, 200])
@pytest.mark.parametrize("threads", [1, 3])
def test_batches_cover_every_item_in_order(count, threads):
    reports = []
    doubled = map_in_batches(
        lambda batch: [2 * each for each in batch],
        range(count),
        threads,
        lambda *r: reports.append(r),
    )
    assert doubled == list(range(0, 2 * count, 2))
    assert reports == sorted(reports) and reports[-1] == (count, count)
