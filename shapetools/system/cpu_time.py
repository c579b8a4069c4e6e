"""The CPU time of processes, which does not depend on how busy the machine is."""

import os
from typing import NamedTuple


class Usage(NamedTuple):
    seconds: float
    is_asleep: bool
    """No process runs, is stopped, or waits for a CPU or a disk."""


def own_seconds() -> float:
    """With the children that have ended."""
    return sum(os.times()[:4])


def usage_of_session(session: int) -> Usage:
    ticks, is_asleep = 0, True
    for process in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{process}/stat", "rb") as file:
                fields = file.read().rpartition(b")")[2].split()
        except OSError:  # It has ended.
            continue
        if fields and int(fields[3]) == session:
            ticks += sum(map(int, fields[11:15]))
            is_asleep &= fields[0] in (b"S", b"Z")
    return Usage(ticks / os.sysconf("SC_CLK_TCK"), is_asleep)
