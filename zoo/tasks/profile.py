"""The PSI-BLAST profile, which only a teacher learns, to make up profiles for its students."""

import numpy as np

from zoo.core.chain import Chain
from zoo.core.features import PROFILE_LIMIT
from zoo.core.sequence import AMINO_ACIDS
from zoo.tasks.base import Task


class ProfileTask(Task, frozen=True, kw_only=True, tag="profile"):
    """The network gives the clipped log-odds on a scale from -1 to 1."""

    @property
    def width(self) -> int:
        return len(AMINO_ACIDS)

    def truth(self, chain: Chain) -> np.ndarray:
        if chain.protein.profile is None:
            return np.full((len(chain), self.width), np.nan, np.float32)
        return chain.protein.profile

    def targets(self, chain: Chain) -> np.ndarray:
        return (self.truth(chain) / PROFILE_LIMIT).clip(-1, 1).astype(np.float32)


PROFILE = ProfileTask(name="predicted_profile", subject="structure")
