"""Thread and job counts under a cgroup's CPU quota, on files that stand in for the kernel's."""

import os

import pytest

from shapetools import emit
from shapetools.bridge import native
from support.helpers import run, succeeds
from support.running import function

UNLIMITED = 2**63 - 1
V2 = "30 20 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n"
V1 = "31 20 0:27 {} /cg/cpu\\040time rw - cgroup cgroup rw,cpu,cpuacct\n"
CPUSET = "32 20 0:28 / /cg/cpuset rw - cgroup cgroup rw,cpuset\n"


def v1(folder, quota):
    names = (f"cg/{folder}/cpu.cfs_{name}_us" for name in ("quota", "period"))
    return dict(zip(names, (f"{quota}\n", "100000\n"), strict=True))


def v2(folder, text):
    return {f"sys/fs/cgroup/{folder}/cpu.max": f"{text}\n"}


def lay_out(root, groups, mounts, files):
    for name, text in {"proc/self/cgroup": groups, "proc/self/mountinfo": mounts, **files}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


@pytest.mark.parametrize(
    ("groups", "mounts", "files", "quota"),
    [
        ("0::/\n", V2, v2("", "200000 100000"), 2),
        ("0::/\n", V2, v2("", "150000 100000"), 2),
        ("0::/\n", V2, v2("", "1000 100000"), 1),
        ("0::/\n", V2, v2("", "max 100000"), UNLIMITED),
        ("0::/a/b\n", V2, v2("a", "300000 100000") | v2("a/b", "max 100000"), 3),
        ("0::/a/b\n", V2, v2("a", "300000 100000") | v2("a/b", "100000 50000"), 2),
        ("0::/a\n", V2, v2("other", "100000 100000"), UNLIMITED),
        ("2:cpu,cpuacct:/a\n0::/\n", V2 + V1.format("/"), v1("cpu time/a", 400000), 4),
        ("2:cpu,cpuacct:/a\n", V1.format("/"), v1("cpu time/a", -1), UNLIMITED),
        ("2:cpu,cpuacct:/docker/1\n", V1.format("/docker/1"), v1("cpu time", 250000), 3),
        ("2:cpu,cpuacct:/docker/12\n", V1.format("/docker/1"), v1("cpu time", 1), UNLIMITED),
        ("3:cpuset:/\n", CPUSET, v1("cpuset", 100000), UNLIMITED),
        ("\nnonsense\n0::/\n", "\n1 2\n1 2 3 / /a -\n" + V2, v2("", "5 0"), UNLIMITED),
    ],
)
def test_the_quota(groups, mounts, files, quota, tmp_path):
    lay_out(tmp_path, groups, mounts, files)
    assert native.cpu_quota(str(tmp_path)) == quota


def test_without_cgroups(tmp_path):
    assert native.cpu_quota(str(tmp_path)) == UNLIMITED
    assert native.usable_cpus() == min(len(os.sched_getaffinity(0)), native.cpu_quota(""))


# It shows the library 16 CPUs and the files in the current folder, and counts its threads.
CALLER = r"""
#define _GNU_SOURCE
#include "libwork.h"
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static int threads = 1;
int pthread_create(pthread_t *id, const pthread_attr_t *how, void *(*work)(void *), void *job) {
  typeof(pthread_create) *real = dlsym(RTLD_NEXT, "pthread_create");
  return ++threads, real(id, how, work, job);
}
int sched_getaffinity(pid_t pid, size_t size, cpu_set_t *cpus) {
  CPU_ZERO(cpus);
  for (int cpu = 0; cpu < 16; ++cpu)
    CPU_SET(cpu, cpus);
  return 0;
}
FILE *fopen(const char *path, const char *mode) { return fdopen(open(path + 1, O_RDONLY), "r"); }

int main(void) {
  shapetools_array array = {calloc(1 << 22, 4), 1, {1 << 22}}, result;
  return work_main(&array, &result, NULL) || printf("%d", threads) < 0;
}
"""


def test_a_library_keeps_to_the_quota(tmp_path):
    type = "tensor<?xf32>"
    emit(function([type], type, f"%r = math.sin %a : {type}"), "library", tmp_path / "libwork.so")
    (tmp_path / "caller.c").write_text(CALLER)
    succeeds(run("cc", "caller.c", "libwork.so", "-Wl,-rpath,$ORIGIN", cwd=tmp_path))
    assert int(succeeds(run("./a.out", cwd=tmp_path))) > 3
    lay_out(tmp_path, "0::/\n", V2, v2("", "300000 100000"))
    assert succeeds(run("./a.out", cwd=tmp_path)) == "3"
