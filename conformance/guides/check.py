"""Follows the README and each guide as a reader would, and compares what they show.

Each page starts in a temporary copy of the fixtures, with an empty knowledge index. Three kinds of
fenced block are checked, and others, such as `sh`, are not run:

- `console`: each `$ command` is run. The lines below it are its stdout and stderr, and then
  `[exit code 1]` unless it succeeds.
- `json call`: `{"tool": …, "arguments": …}` is sent to `hdf mcp`, whose root is fixtures/guides.
  `<handle>` stands for the latest handle in a reply.
- `json reply`: the reply to the call before. An object may leave members out, but a list is whole.

In output and in a reply's strings, `…` stands for text that varies, such as today's date.
`--update` rewrites the blocks that differ, and keeps each `…` and each omission that still fits.
"""

import argparse
import difflib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^```(?P<kind>[^\n]*)\n(?P<body>.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.MULTILINE)
TIMEOUT_SECONDS = 60


def fits(shown: str, actual: str) -> bool:
    return re.fullmatch(".+".join(map(re.escape, shown.split("…"))), actual) is not None


def as_shown(actual: object, shown: object) -> object:
    """Gives a reply with the omissions of the one that the page shows."""
    if isinstance(actual, dict) and isinstance(shown, dict) and shown:
        return {key: as_shown(actual[key], shown[key]) for key in shown if key in actual} or actual
    if isinstance(actual, list) and isinstance(shown, list) and shown:
        return [as_shown(item, shown[min(at, len(shown) - 1)]) for at, item in enumerate(actual)]
    if isinstance(actual, str) and isinstance(shown, str) and fits(shown, actual):
        return shown
    return actual


class Reader:
    """The shell and the agent of someone who follows one page."""

    def __init__(self, binary: Path, cleanup: ExitStack) -> None:
        home = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        self.folder = home / "hdf-mcp"
        shutil.copytree(REPOSITORY / "fixtures", self.folder / "fixtures")
        (home / "bin").mkdir()
        (home / "bin/hdf").symlink_to(binary)
        self.environment = {"HOME": str(home), "PATH": f"{home}/bin:{os.defpath}"}
        settings = {"HDF_MCP_LOG_LEVEL": "error"}
        self.server = cleanup.enter_context(
            subprocess.Popen(
                ["timeout", str(TIMEOUT_SECONDS), binary, "mcp"],
                cwd=self.folder / "fixtures/guides",
                env=self.environment | settings,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                encoding="utf-8",
            )
        )
        self.requests = 0
        self.handle = ""
        self.reply: object = None
        client = {"name": "guides", "version": "1"}
        self.request("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        self.send(method="notifications/initialized")

    def send(self, **message: object) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.server.stdin, flush=True)

    def request(self, method: str, **params: object) -> dict[str, Any]:
        self.requests += 1
        self.send(id=self.requests, method=method, params=params)
        assert self.server.stdout
        response = json.loads(self.server.stdout.readline())
        if "result" not in response or response["result"].get("isError"):
            sys.exit(f"{method} {params} failed: {response}")
        return dict(response["result"])

    def call(self, body: str) -> None:
        call = json.loads(body.replace("<handle>", self.handle))
        result = self.request("tools/call", name=call["tool"], arguments=call["arguments"])
        self.reply = result["structuredContent"]
        self.handle = result["structuredContent"].get("handle", self.handle)

    def run(self, command: str) -> list[str]:
        if command.startswith("cd "):
            self.folder = (self.folder / shlex.split(command)[1]).resolve(strict=True)
            return []
        ran = subprocess.run(
            ["sh", "-c", command],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
        ending = [f"[exit code {ran.returncode}]"] if ran.returncode else []
        return ran.stdout.splitlines() + ending

    def console(self, body: str) -> str:
        # Text before the first command is nobody's output, so it is dropped and shows as a change.
        _, *parts = COMMAND.split(body)
        lines = []
        for command, shown in zip(parts[::2], parts[1::2], strict=True):
            lines.append(f"$ {command}")
            for line in self.run(command):
                lines.append(next((old for old in shown.splitlines() if fits(old, line)), line))
        return "".join(f"{line}\n" for line in lines)

    def follow(self, block: re.Match[str]) -> str:
        """Does what a block says, and gives the block as it should read."""
        kind, body = block["kind"], block["body"]
        if kind == "console":
            body = self.console(body)
        elif kind == "json call":
            self.call(body)
        elif kind == "json reply":
            shown = json.loads(body)
            actual = as_shown(self.reply, shown)
            # As text, since Python takes `true` and 1 to be equal.
            if json.dumps(actual) != json.dumps(shown):
                body = json.dumps(actual, indent=2, ensure_ascii=False) + "\n"
        return f"```{kind}\n{body}```"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--update", action="store_true")
    arguments = parser.parse_args()

    failed = False
    for page in [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/guides/*.md"))]:
        name, shown = str(page.relative_to(REPOSITORY)), page.read_text(encoding="utf-8")
        with ExitStack() as cleanup:
            actual = BLOCK.sub(Reader(arguments.binary.resolve(), cleanup).follow, shown)
        if actual == shown:
            print(f"ok {name}")
        elif arguments.update:
            page.write_text(actual, encoding="utf-8")
            print(f"updated {name}")
        else:
            failed = True
            old, new = shown.splitlines(), actual.splitlines()
            print(*difflib.unified_diff(old, new, name, "what hdf gives", lineterm=""), sep="\n")
    if failed:
        print("If hdf is right, run this again with --update.")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
