"""What every genotype reader returns."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from gpexplore.genetics.genotypes import Genotypes
from gpexplore.io import limits
from gpexplore.io.families import Pair, ids_of_pairs
from gpexplore.io.wording import counted, examples
from gpexplore.runtime.arrays import Array, Words
from gpexplore.runtime.errors import UserError

# Calls in a block on its way to being packed; small enough to stay in the processor's cache.
BLOCK_CALLS = 2**19
# Typing one individual twice disagrees at a few calls in a hundred; two relatives disagree at far more.
MOST_ERRORS = 0.1


class NotGenotypes(UserError):
    """The file holds something else, which among the files of an archive is no fault."""


@dataclass(frozen=True, eq=False)
class GenotypeFile:
    """Individuals and markers in file order."""

    ids: tuple[str, ...]
    genotypes: Genotypes
    format: str = ""  # where it says more than the label of the registered format
    name: str = ""  # of the file, for messages
    families: tuple[Pair, ...] = ()  # each individual's FID and IID, where the file has them
    # Of a phased file, by `genotypes.rows` × packed individuals: the first allele of each heterozygous call.
    first_strand: Words | None = None


def checked_ids(path: Path, ids: Sequence[str]) -> tuple[str, ...]:
    limits.check_size(path, len(ids), 0)
    if not ids:
        raise UserError(f"{path.name} holds no individuals.")
    if "" in ids:
        raise UserError(f"In {path.name}, individual number {ids.index('') + 1} has no id.")
    if repeated := [name for name, count in Counter(ids).items() if count > 1]:
        raise UserError(
            f"{path.name} has duplicate ids ({examples(repeated)}). Keep one set of calls for each individual, "
            "or give each its own id."
        )
    return tuple(ids)


def ids_with_families(path: Path, pairs: Sequence[Pair], notes: list[str]) -> tuple[str, ...]:
    ids = ids_of_pairs(pairs)
    if longer := [name for name, (_, iid) in zip(ids, pairs, strict=True) if name != iid]:
        notes.append(f"IIDs repeat across the families of {path.name}, so these ids are FID_IID ({examples(longer)}).")
    return checked_ids(path, ids)


def pack_calls(path: Path, blocks: Iterable[Array], ploidy: int = 2) -> Genotypes:
    """Blocks of markers × individuals as packed genotypes, as yet without a map."""
    filled = (block for block in blocks if len(block))
    first = next(filled, None)
    if first is None:
        raise no_markers(path)
    return Genotypes.from_calls(chain([first], filled), ploidy=ploidy)


def no_markers(path: Path) -> UserError:
    return UserError(f"{path.name} holds no biallelic markers.")


def note_multi_allelic(names: Sequence[str], notes: list[str]) -> None:
    if names:
        notes.append(f"Dropped {counted(len(names), 'multi-allelic marker')} ({examples(names)}).")
