"""Filler text."""

import random

WORDS = (
    "the system must configure audit account access service file permission owner password session kernel "
    "module network remote login policy verify command output finding directory root group cryptographic"
).split()


def prose(rng: random.Random, lines: int) -> str:
    return "\n".join(" ".join(rng.choices(WORDS, k=10)) for _ in range(lines))


def digest(rng: random.Random, digits: int) -> str:
    return f"{rng.getrandbits(4 * digits):0{digits}x}"
