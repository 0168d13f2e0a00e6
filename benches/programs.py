"""Build hdf, and find or install what it is measured against."""

import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
PEERS = PROJECT / "benches" / "peers"


def build() -> Path:
    command = ["cargo", "build", "--release", "--locked", "--quiet", "--target-dir", "target"]
    subprocess.run(command, cwd=PROJECT, check=True)
    return PROJECT / "target" / "release" / "hdf"


@cache
def node() -> str:
    """Node's own path, so that a version manager's shim is not timed with it."""
    if not shutil.which("node"):
        sys.exit("install Node 20 or later")
    return subprocess.check_output(["node", "--print", "process.execPath"], text=True).strip()


def install_packages() -> None:
    lock, installed = PEERS / "package-lock.json", PEERS / "node_modules" / ".installed-package-lock.json"
    if not installed.exists() or installed.read_bytes() != lock.read_bytes():
        subprocess.run(["npm", "ci", "--prefer-offline"], cwd=PEERS, stdout=sys.stderr, check=True)
        shutil.copy(lock, installed)


def versions() -> str:
    jq = f", {subprocess.check_output(['jq', '--version'], text=True).strip()}" if shutil.which("jq") else ", no jq"
    return f"Python {sys.version.split()[0]}, Node {subprocess.check_output([node(), '-v'], text=True).strip()}{jq}"
