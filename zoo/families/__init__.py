"""The networks. A family is one folder, whose architecture needs no Keras until it is built."""

from typing import TYPE_CHECKING

from zoo.families.base import Architecture
from zoo.families.cnn import architecture as cnn
from zoo.families.esm2 import architecture as esm2
from zoo.families.multitask import architecture as multitask

if TYPE_CHECKING:
    AnyArchitecture = Architecture
else:
    AnyArchitecture = (
        cnn.BusiaJaitlyArchitecture | multitask.MultitaskArchitecture | esm2.Esm2Architecture
    )
    """Every family that a manifest can name."""
ARCHITECTURES: dict[str, Architecture] = {**cnn.PRESETS, **multitask.PRESETS, **esm2.PRESETS}
"""What `zoo train` offers."""
