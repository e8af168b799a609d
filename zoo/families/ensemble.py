"""Several Keras networks as one."""

from collections.abc import Sequence

import keras


def build_ensemble(members: Sequence[keras.Model]) -> keras.Model:
    """The mean of the members' outputs."""
    inputs = {
        k: keras.Input(x.shape[1:], dtype=x.dtype, name=k) for k, x in members[0].input.items()
    }
    for number, member in enumerate(members):
        member.name = f"member{number}"
    results = [member(inputs) for member in members]
    means = {k: keras.layers.Average()([own[k] for own in results]) for k in results[0]}
    return keras.Model(inputs, means, name="ensemble")
