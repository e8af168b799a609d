"""A user's labelled sequences: three-line FASTA, paired FASTA or DSSP files."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain as joined
from itertools import pairwise
from pathlib import Path

from zoo.core.chain import UNLABELLED, Chain
from zoo.core.errors import InputError, located
from zoo.core.protein import Protein
from zoo.data.dssp import is_dssp, parse_dssp
from zoo.io.read.profile_folder import ProfileFolder
from zoo.io.read.profiles import read_profile
from zoo.io.read.proteins import read_fasta
from zoo.io.read.records import split_header, split_records
from zoo.io.read.text import read_lines, source_name, stem, suffix
from zoo.tasks import HEADS, SS8, TASKS
from zoo.tasks.base import Task
from zoo.tasks.letters import LetterTask, of_letters
from zoo.tasks.own import own_task

UNNAMED = "label"
"""The task of labels that a file gives no name."""
_RARE_SHARE = 0.25
_LABEL = "[A-Za-z0-9.+*_~-]"
"""These need no escaping in any of the formats that labels are written to."""
_TAKEN_NAMES = "id position residue profile residues labels tokens parents real embeddings length"


def read_labelled(
    paths: Sequence[Path], labels: Path | None = None, profiles: Path | None = None
) -> list[Chain]:
    """`labels` pairs with a FASTA file, and `profiles` is a folder. So may a path be, of DSSP."""
    if labels is None:
        chains = [chain for path in paths for file in _files(path) for chain in _read_file(file)]
    elif len(paths) == 1:
        chains = _read_pair(paths[0], labels)
    else:
        raise InputError("--labels pairs with one file of sequences")
    if profiles is None:
        return chains
    if not profiles.is_dir():
        raise InputError(f"{profiles} is no folder of profiles")
    find = ProfileFolder(profiles).find
    scores = (read_profile(find(c.protein.id), c.protein.sequence) for c in chains)
    return [Chain(c.protein.with_profile(x), c.labels) for c, x in zip(chains, scores, strict=True)]


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = [p for p in sorted(path.iterdir()) if suffix(p) == ".dssp" and p.name[0] != "."]
    if not files:
        raise InputError(f"{path} is a folder with no .dssp file")
    return files


def _read_file(path: Path) -> list[Chain]:
    lines = read_lines(path)
    with located(source_name(path)):
        first = next(lines, "")
        if is_dssp(first):
            return parse_dssp(lines, stem(path))
        if first.startswith("data_"):
            raise InputError("this is mmCIF; run mkdssp with --output-format dssp")
        chains = [_three_line(*record) for record in _records(joined([first], lines))]
        if not chains:
            raise InputError("no labelled sequence found")
        return chains


def _records(lines: Iterable[str]) -> Iterator[tuple[str, list[str]]]:
    for number, (header, body) in enumerate(split_records(filter(None, lines)), 1):
        if header is None:
            raise InputError("a >name line must come before each record")
        yield split_header(header, f"protein_{number}")[0], body


def _three_line(name: str, body: list[str]) -> Chain:
    """Wrapped, the labels take as many lines as the sequence."""
    half, odd = divmod(len(body), 2)
    # Two lines of a wrapped sequence would otherwise pass for a sequence and its labels.
    if odd or not half or _looks_like_residues("".join(body[half:])):
        raise InputError(
            f"record {name!r}: expected the sequence, then its labels on as many lines; "
            "for labels in a file of their own, use --labels"
        )
    return _chain(Protein(name, "".join(body[:half])), body[half:])


def _looks_like_residues(text: str) -> bool:
    """Labels come in runs, which a protein has few of."""
    repeats = sum(a == b for a, b in pairwise(text))
    return (
        bool(re.fullmatch("[A-IK-NP-TV-Y]{30,}", text))
        and len(set(text)) > 12
        and 6 * repeats < len(text)
    )


def _read_pair(sequences: Path, labels: Path) -> list[Chain]:
    proteins = list(read_fasta(sequences))
    with located(source_name(labels)):
        by_name: dict[str, list[list[str]]] = {}
        for name, body in _records(read_lines(labels)):
            by_name.setdefault(name, []).append(body)
        chains = []
        for protein in proteins:
            if not by_name.get(protein.id):
                raise InputError(f"record {protein.id!r}: no labels of that name")
            chains.append(_chain(protein, by_name[protein.id].pop(0)))
        if extra := [name for name, left in by_name.items() if left]:
            raise InputError(f"record {extra[0]!r}: no sequence of that name in {sequences}")
        return chains


def _chain(protein: Protein, lines: list[str]) -> Chain:
    labels = "".join("".join(lines).split())
    if foreign := re.search(f"(?!{_LABEL})[^{UNLABELLED}]", labels):
        raise InputError(
            f"record {protein.id!r}: {foreign[0]!r} at residue {foreign.start() + 1} cannot be a "
            "label; use letters, digits and . + - * _ ~, or ? for none"
        )
    if len(labels) != len(protein.sequence):
        raise InputError(
            f"record {protein.id!r}: {len(labels)} labels for {len(protein.sequence)} residues"
        )
    return Chain(protein, {UNNAMED: labels})


def task_to_train(chains: Sequence[Chain], name: str | None) -> LetterTask:
    """One of ours if it is named, or if the labels are DSSP's. Else the labels make their own."""
    name = name or (UNNAMED if any(UNNAMED in chain.labels for chain in chains) else SS8.name)
    if name in TASKS:
        return TASKS[name]
    counts = Counter("".join(map(_unnamed, chains)).replace(UNLABELLED, ""))
    _check_name(name)
    if len(counts) < 2:
        raise InputError(f"{name} needs two or more different labels, and has {''.join(counts)!r}")
    (common, _), (scarce, count), *others = counts.most_common()
    if not others and count < _RARE_SHARE * counts.total():
        return own_task(name, scarce + common, rare=scarce)
    return own_task(name, "".join(sorted(counts)))


def _check_name(name: str) -> None:
    """It becomes a graph's output and a table's column."""
    if not re.fullmatch("[A-Za-z][A-Za-z0-9_]{0,39}", name):
        raise InputError(f"a task's name is up to 40 letters, digits and _, not {name!r}")
    taken = [*_TAKEN_NAMES.split(), *(head.name for head in HEADS)]
    if name in taken or name.startswith(("past_", "next_")):
        raise InputError(f"{name!r} has another meaning here; give the task another name")


def tasks_to_score(
    chains: Sequence[Chain], tasks: Mapping[str, Task], name: str | None
) -> list[LetterTask]:
    """Without a name: those that DSSP gives, or the smallest alphabet that holds the labels."""
    offered = {task.name: task for task in of_letters(tasks.values())}
    if name is not None and name not in offered:
        raise InputError(f"the model has no task {name!r}; it has {', '.join(offered)}")
    if name is not None or len(offered) == 1:
        return [offered[name or next(iter(offered))]]
    if all(UNNAMED not in chain.labels for chain in chains):
        return [task for task in offered.values() if task.is_in(chains[0])]
    fitting = [t for t in offered.values() if not any(_stranger(c, t) for c in chains)]
    fitting = [t for t in fitting if len(t.letters) == min(len(t.letters) for t in fitting)]
    if len(fitting) != 1:
        names = ", ".join(task.name for task in fitting) or "none of the model's tasks"
        raise InputError(f"the labels fit {names}; name their task with --task")
    return fitting


def with_tasks(chains: Sequence[Chain], tasks: Sequence[LetterTask]) -> list[Chain]:
    """The chains with their labels as those of `tasks`."""
    for chain in chains:
        for task in tasks:
            if stranger := _stranger(chain, task):
                raise InputError(
                    f"record {chain.protein.id!r}: {stranger[0]!r} at residue "
                    f"{stranger.start() + 1} is no label of {task.name} ({task.letters})"
                )
    named = [Chain(c.protein, {task.name: _as_task(c, task) for task in tasks}) for c in chains]
    if not (labelled := [c for c in named if any(task.is_in(c) for task in tasks)]):
        raise InputError("no residue has a label")
    return labelled


def _unnamed(chain: Chain) -> str:
    return str(chain.labels.get(UNNAMED) or chain.labels["dssp"])


def _as_task(chain: Chain, task: LetterTask) -> str:
    if task.subject and UNNAMED not in chain.labels:
        return task.truth(chain)
    return _unnamed(chain).translate(str.maketrans(*task.synonyms))


def _stranger(chain: Chain, task: LetterTask) -> re.Match[str] | None:
    return re.search(f"[^{re.escape(task.letters + UNLABELLED)}]", _as_task(chain, task))
