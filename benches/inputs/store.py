"""Keep generated inputs between runs."""

import hashlib
import shutil
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

# hdf hashes a file on every call until it has rested: 100 ms, or 3 s where file times are whole seconds.
REST_SECONDS = 0.2
COARSE_REST_SECONDS = 3.2


def fetch(path: Path, write: Callable[[Path, int], None], amount: int) -> Path:
    """The file or folder at `path`, written anew if it is missing or any generator has changed."""
    sources = b"".join(source.read_bytes() for source in sorted(Path(__file__).parent.glob("*.py")))
    edition, stamp = hashlib.sha256(sources).hexdigest(), path.with_name(f".{path.name}.edition")
    if path.exists() and stamp.exists() and stamp.read_text() == edition:
        return path
    print(f"generating {path}", file=sys.stderr)
    path.parent.mkdir(parents=True, exist_ok=True)
    stamp.unlink(missing_ok=True)
    if path.is_dir():
        shutil.rmtree(path)
    with ProcessPoolExecutor(1) as pool:  # The harness has to stay small; see `command.run`.
        pool.submit(write, path, amount).result()
    stamp.write_text(edition)
    time.sleep(REST_SECONDS if stamp.stat().st_ctime_ns % 10**9 else COARSE_REST_SECONDS)
    return path
