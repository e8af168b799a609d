"""Solving a two-class output layer exactly, on the features of a frozen network."""

from collections.abc import Iterable

import keras
import numpy as np
from sklearn.linear_model import LogisticRegression

from zoo.features import NO_LABEL, Arrays
from zoo.training.examples import Rows


def refit_head(model: keras.Model, task: str, batches: Iterable[Rows], penalty: float) -> Arrays:
    """The new weights of the task's output layer."""
    below = keras.Model(model.input, model.get_layer(f"{task}_logits").input)
    parts = [
        (below.predict_on_batch(inputs)[y[task] != NO_LABEL], y[task][y[task] != NO_LABEL])
        for inputs, y in batches
    ]
    features, labels = map(np.concatenate, zip(*parts, strict=True))
    mean = features.mean(axis=0)
    fitted = LogisticRegression(C=1 / penalty, max_iter=300).fit(features - mean, labels)
    kernel, signs = fitted.coef_.T, np.array([-0.5, 0.5])
    return {
        f"{task}_logits.kernel1": (kernel * signs)[None].astype(np.float32),
        f"{task}_logits.bias": ((fitted.intercept_ - mean @ kernel) * signs).astype(np.float32),
    }
