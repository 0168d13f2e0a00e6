"""What every measurement is given."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from inputs import store

ROUNDS = 7
# For work that takes seconds.
FEW_ROUNDS = 3


@dataclass(frozen=True)
class Bench:
    binary: Path
    folder: Path
    own_rounds: int | None
    scale: float
    own_files: dict[str, list[Path]]

    def rounds(self, usual: int = ROUNDS) -> int:
        return self.own_rounds or usual

    def scaled(self, amount: int) -> int:
        return max(1, round(amount * self.scale))

    def input(self, name: str, write: Callable[[Path, int], None], amount: int) -> Path:
        """What `write` makes of the scaled `amount`, which takes the place of `{}` in `name`."""
        return store.fetch(self.folder / name.format(self.scaled(amount)), write, self.scaled(amount))


def agree(work: str, answers: dict[str, object]) -> None:
    """End the run unless all gave one answer: a time for other work compares with nothing."""
    first, *others = answers.values()
    if any(other != first for other in others):
        sys.exit(f"the answers differ for {work}: {answers}")
