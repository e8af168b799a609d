import numpy as np
import pytest

from zoo.training.store import RowStore


def letters(sequences):
    for sequence in sequences:
        if sequence == "KILL":
            raise KeyboardInterrupt
        yield np.array([[ord(letter), len(sequence)] for letter in sequence])


def test_a_killed_run_keeps_what_is_whole_and_drops_what_is_not(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        RowStore(tmp_path, 2).fill(["MK", "A", "MK", "KILL"], letters)
    for name, torn in [("rows.bin", b"\x01\x02\x03"), ("index.txt", b"abc 3")]:
        with (tmp_path / name).open("ab") as file:
            file.write(torn)
    store, other = RowStore(tmp_path, 2), RowStore(tmp_path, 2)
    assert store.missing(["A", "WWW", "MK", "WWW"]) == ["WWW"]
    store.fill(["A", "WWW"], letters)
    other.fill(["WWW", "CC"], letters)
    assert len(other.table()) == 8
    for sequence in ("MK", "A", "WWW", "CC"):
        assert (other.table()[other.span(sequence)] == next(letters([sequence]))).all()
