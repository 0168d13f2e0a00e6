"""The MCP client. Requests are encoded before the clock starts, and replies parsed after it stops."""

import json
import sys
from pathlib import Path
from typing import Any

from child import Child

Answer = dict[str, Any]


def _line(**message: object) -> bytes:
    return json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n"


_HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
_INITIALIZE = _line(id=0, method="initialize", params=_HELLO)
_INITIALIZED = _line(method="notifications/initialized")
PING = _line(id=1, method="ping")


def request(tool: str, **arguments: object) -> bytes:
    return _line(id=1, method="tools/call", params={"name": tool, "arguments": arguments})


def answer(reply: bytes) -> Answer:
    """The payload of a reply. A refusal is quick, so it ends the run rather than count as a time."""
    payload: Answer | None = json.loads(reply).get("result", {}).get("structuredContent")
    if payload is None or payload.get("valid") is False:
        sys.exit(f"the call failed, or its document is invalid: {reply[:1000].decode(errors='replace')}")
    return payload


class Server(Child):
    """A stdio server that has answered `initialize`, `start_seconds` after its spawn."""

    def __init__(self, command: list[str | Path], environment: dict[str, str] | None = None) -> None:
        super().__init__(command, environment)
        self.send(_INITIALIZE)
        reply = self.receive()
        self.start_seconds = self.age()
        self.send(_INITIALIZED)
        if b'"serverInfo"' not in reply:
            sys.exit(f"initialize failed: {reply!r}")

    def timed(self, call: bytes) -> tuple[float, Answer]:
        seconds, reply = self.exchange(call)
        return seconds, answer(reply)

    def since_spawn(self, call: bytes) -> tuple[float, Answer]:
        _, reply = self.exchange(call)
        return self.age(), answer(reply)

    def ask(self, tool: str, **arguments: object) -> Answer:
        return self.timed(request(tool, **arguments))[1]


def environment(root: Path) -> dict[str, str]:
    """The defaults, but for a quiet log and no knowledge index of the user's."""
    return {"HDF_MCP_ROOT": str(root), "HDF_MCP_LOG_LEVEL": "error", "HDF_KB_DIR": str(root / "no-index")}


def hdf(binary: Path, root: Path, **settings: str) -> Server:
    return Server([binary, "mcp"], environment(root) | settings)
