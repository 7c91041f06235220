"""Runs a command, and measures it with all the processes that it waits for."""

import os
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil


@dataclass(frozen=True)
class Measured:
    seconds: float  # of processor time
    megabytes: float  # of the largest process
    output: str
    was_stopped: bool


def _so_far(process):
    seconds, megabytes = 0.0, 0.0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            seconds, megabytes = seconds + sum(each.cpu_times()[:4]), max(megabytes, each.memory_info().rss / 2**20)
    return seconds, megabytes


def measure(command, limit, folder=None):
    """The limit is on the processor time of all its processes together."""
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        words, pause = list(map(str, command)), 0.01
        process = psutil.Popen(words, cwd=folder, stdout=output, stderr=subprocess.DEVNULL, start_new_session=True)
        try:
            while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
                time.sleep(pause := min(2 * pause, 0.3))
                if (spent := _so_far(process))[0] > limit:
                    return Measured(*spent, "", True)
        finally:
            if not ended[0]:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        output.seek(0)
        usage = ended[2]
        return Measured(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output.read(), False)
