"""Run one `hdf` command to its end, and measure it."""

import os
import re
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from client import environment

# How much is kept from each end of an output, which may have hundreds of megabytes.
END_BYTES = 200_000


@dataclass(frozen=True)
class Run:
    seconds: float
    peak: int
    said: str

    def numbers(self, pattern: str) -> list[int]:
        """The groups of the first match. An error has the exit code of a failed gate, and is caught here."""
        if not (found := re.search(pattern, self.said)):
            sys.exit(f"no {pattern} in: {self.said[:1000]}")
        return [int(number.replace(",", "")) for number in found.groups()]


def ends(descriptor: int) -> str:
    rest = max(END_BYTES, os.fstat(descriptor).st_size - END_BYTES)
    return (os.pread(descriptor, END_BYTES, 0) + os.pread(descriptor, END_BYTES, rest)).decode(errors="replace")


def run(binary: Path, *arguments: str | Path, code: int = 0, settings: dict[str, str] | None = None) -> Run:
    """It has to exit with `code`. Its peak starts from the caller's own, so the caller has to stay small."""
    command = [str(word) for word in (binary, *arguments)]
    with tempfile.TemporaryDirectory() as root, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        streams = [(os.POSIX_SPAWN_DUP2, out.fileno(), 1), (os.POSIX_SPAWN_DUP2, errors.fileno(), 2)]
        start = time.perf_counter()
        pid = os.posix_spawn(binary, command, environment(Path(root)) | (settings or {}), file_actions=streams)
        _, status, usage = os.wait4(pid, 0)
        seconds = time.perf_counter() - start
        said = ends(errors.fileno()) + ends(out.fileno())
    if os.waitstatus_to_exitcode(status) != code:
        sys.exit(f"{' '.join(command)} did not exit with {code}: {said[:1000]}")
    return Run(seconds, usage.ru_maxrss * 1024, said)
