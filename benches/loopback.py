"""`hdf mcp --http` on a loopback port of its own choice, and its client."""

import json
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from child import peak_bytes
from client import Answer, environment

HOST = "127.0.0.1"
ADDRESS_SPACE = 4 * 1024**3
PATIENCE_SECONDS = 300


@dataclass(frozen=True)
class Outcome:
    """A call was answered, or refused with a reason. With neither, it was dropped."""

    seconds: float
    answer: Answer | None = None
    refusal: str = ""


@dataclass(frozen=True)
class Service:
    process: subprocess.Popen[bytes]
    port: int

    def post(self, call: bytes) -> Outcome:
        start = time.perf_counter()
        try:
            with closing(HTTPConnection(HOST, self.port, timeout=PATIENCE_SECONDS)) as connection:
                connection.connect()
                # A refusal may come before the whole body has been sent.
                with suppress(BrokenPipeError, ConnectionResetError):
                    connection.request("POST", "/mcp", call, {"Content-Type": "application/json"})
                response = connection.getresponse()
                body = response.read()
        except (OSError, HTTPException):
            return Outcome(time.perf_counter() - start)
        seconds = time.perf_counter() - start
        result = json.loads(body).get("result", {}) if response.status == 200 else {}
        if "structuredContent" in result and not result.get("isError"):
            return Outcome(seconds, result["structuredContent"])
        return Outcome(seconds, refusal=f"{response.status} {body[:300].decode(errors='replace').strip()}")

    def peak(self) -> int | None:
        """None if the server has died."""
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(0.5)
            return None
        return peak_bytes(self.process.pid)


def confine() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


@contextmanager
def serve(binary: Path, root: Path) -> Iterator[Service]:
    """A server with the default settings, whose address space is capped from its start."""
    settings = environment(root) | {"MCP_BIND_ADDR": f"{HOST}:0", "HDF_MCP_LOG_LEVEL": "info"}
    with (
        tempfile.NamedTemporaryFile() as log,
        subprocess.Popen([binary, "mcp", "--http"], env=settings, stderr=log, preexec_fn=confine) as process,
    ):
        try:
            deadline = time.monotonic() + 10
            while not (port := re.search(rf"{re.escape(HOST)}:(\d+)\D", said := Path(log.name).read_text())):
                if process.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"the server did not start: {said}")
                time.sleep(0.02)
            yield Service(process, int(port[1]))
        finally:
            process.kill()
