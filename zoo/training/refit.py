"""Solving a two-class output layer exactly, on the features of a frozen network."""

from collections.abc import Sequence

import keras
import numpy as np
from sklearn.linear_model import LogisticRegression

from zoo.features import NO_LABEL
from zoo.training.examples import Arrays, Rows

_INVERSE_PENALTY = 0.003


def refit_head(model: keras.Model, task: str, batches: Sequence[Rows]) -> Arrays:
    """The new weights of the task's output layer."""
    below = keras.Model(model.input, model.get_layer(f"{task}_logits").input)
    features = np.concatenate(
        [below.predict_on_batch(inputs)[y[task] != NO_LABEL] for inputs, y in batches]
    )
    labels = np.concatenate([y[task][y[task] != NO_LABEL] for _, y in batches])
    mean = features.mean(axis=0)
    fitted = LogisticRegression(C=_INVERSE_PENALTY, max_iter=300).fit(features - mean, labels)
    kernel, signs = fitted.coef_.T, np.array([-0.5, 0.5])
    return {
        f"{task}_logits.kernel1": (kernel * signs)[None].astype(np.float32),
        f"{task}_logits.bias": ((fitted.intercept_ - mean @ kernel) * signs).astype(np.float32),
    }
