"""`zoo.Protein`: a protein whose profile may also be given as a file."""

import os
from pathlib import Path

from numpy.typing import ArrayLike

from zoo.core import protein
from zoo.core.errors import located
from zoo.io.read.profiles import read_profile

ProfileLike = ArrayLike | str | os.PathLike[str]


class Protein(protein.Protein):
    """A checked sequence. What is no protein raises `zoo.InputError`.

    Args:
        id: Its name in results and messages.
        sequence: One letter a residue, in any case, perhaps with spaces and position numbers.
        profile: The path of a profile file, (L, 20) log-odds in ARNDCQEGHILKMFPSTWYV order, or a
            data frame with those letters as columns.
        description: Free text that some formats repeat.
    """

    def __init__(
        self, id: str, sequence: str, profile: ProfileLike | None = None, description: str = ""
    ) -> None:
        if isinstance(profile, str | os.PathLike):
            sequence = protein.Protein(id, sequence).sequence
            with located(protein.name_record(str(id))):
                profile = read_profile(Path(profile), sequence)
        super().__init__(id, sequence, profile, description)
