"""R's seed, and its choice of sampler."""

from typing import Any

import rlearn
from rlearn.arguments import choose
from rlearn.language.registry import base, helper, last_invisible
from rlearn.language.values import RError, Vector, text
from rlearn.random.stream import sampler

_GENERATOR, _NORMALS = "Mersenne-Twister", "Inversion"


@base("RNGkind", shown="sometimes")
def rng_kind(kind: str | None = None, normal_kind: str | None = None, sample_kind: str | None = None) -> Vector:
    for given, ours in ((kind, _GENERATOR), (normal_kind, _NORMALS)):
        if given not in (None, "default") and not ours.startswith(str(given)):
            raise RError(f"rlearn draws by {ours}, R's default, and not by {given}.")
    earlier = text([_GENERATOR, _NORMALS, "Rounding" if sampler.rounds else "Rejection"])
    if sample_kind is not None:
        sampler.rounds = choose("sample.kind", sample_kind, ("Rounding", "Rejection", "default")) == "Rounding"
    if kind or normal_kind or sample_kind:
        last_invisible[:] = [earlier]
    return earlier


@base("RNGversion", shown="no")
def rng_version(vstr: str) -> Vector:
    version = tuple(int(part) for part in vstr.split(".")[:2] if part.isdigit())
    if version < (1, 7):
        raise RError(f"rlearn lacks the generator of R {vstr}. It has those from 1.7.0 on.")
    return rng_kind(sample_kind="Rounding" if version < (3, 6) else "Rejection")


@helper
def seed_with(seed: Any, kind: Any = None, normal_kind: Any = None, sample_kind: Any = None) -> None:
    """R's `set.seed`, when it also chooses how to draw."""
    rng_kind(kind, normal_kind, sample_kind)
    rlearn.set_seed(None if seed is None else float(seed))
