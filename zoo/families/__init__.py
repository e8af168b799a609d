"""The networks. A family is one folder, whose architecture needs no Keras until it is built."""

from typing import TYPE_CHECKING

from zoo.families.base import Architecture
from zoo.families.cnn import architecture as _cnn
from zoo.families.esm2 import architecture as _esm2
from zoo.families.multitask import architecture as _multitask

if TYPE_CHECKING:
    AnyArchitecture = Architecture
else:
    AnyArchitecture = (
        _cnn.BusiaJaitlyArchitecture | _multitask.MultitaskArchitecture | _esm2.Esm2Architecture
    )
    """Every family that a manifest can name."""
ARCHITECTURES: dict[str, Architecture] = {**_cnn.PRESETS, **_multitask.PRESETS, **_esm2.PRESETS}
"""What `zoo train` offers."""
