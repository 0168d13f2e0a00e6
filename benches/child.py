"""Measure one run of a program."""

import os
import sys
import time


def measure(command: list[str], environment: dict[str, str]) -> tuple[float, int]:
    """The seconds and the peak bytes of a command that has to succeed. Its output is dropped."""
    start = time.perf_counter()
    quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, environment, file_actions=quiet), 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return time.perf_counter() - start, usage.ru_maxrss * 1024
