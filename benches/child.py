"""Start a program and measure it, adding as little of Python's own time as can be."""

import os
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self


def _memory(pid: int, field: str) -> int:
    return int(Path(f"/proc/{pid}/status").read_text().split(f"{field}:")[1].split()[0]) * 1024


def peak_bytes(pid: int) -> int:
    """Unlike `ru_maxrss`, this starts afresh at exec, so nothing of the harness is in it."""
    return _memory(pid, "VmHWM")


class Child:
    """A running program that speaks in lines, and ends when its input does."""

    def __init__(self, command: Sequence[str | Path], environment: Mapping[str, str] | None = None) -> None:
        self._command = [str(word) for word in command]
        its_input, self._input = os.pipe()
        self._output, its_output = os.pipe()
        pipes = [(os.POSIX_SPAWN_DUP2, its_input, 0), (os.POSIX_SPAWN_DUP2, its_output, 1)]
        self._spawned = time.perf_counter()
        self._pid = os.posix_spawn(self._command[0], self._command, environment or {}, file_actions=pipes)
        os.close(its_input)
        os.close(its_output)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        os.close(self._input)
        os.close(self._output)
        if os.waitpid(self._pid, 0)[1] and not error:
            sys.exit(f"failed: {' '.join(self._command)}")

    def send(self, line: bytes) -> None:
        while line:
            line = line[os.write(self._input, line) :]

    def receive(self) -> bytes:
        line = b""
        while not line.endswith(b"\n"):
            if not (part := os.read(self._output, 65536)):
                sys.exit(f"ended without an answer: {' '.join(self._command)}")
            line += part
        return line

    def exchange(self, line: bytes) -> tuple[float, bytes]:
        """The seconds from the first byte sent to the last one received, and the reply."""
        start = time.perf_counter()
        self.send(line)
        reply = self.receive()
        return time.perf_counter() - start, reply

    def age(self) -> float:
        """The seconds since just before the spawn."""
        return time.perf_counter() - self._spawned

    def cpu_seconds(self) -> float:
        user, system = Path(f"/proc/{self._pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def peak_bytes(self) -> int:
        return peak_bytes(self._pid)

    def resident_bytes(self) -> int:
        return _memory(self._pid, "VmRSS")
