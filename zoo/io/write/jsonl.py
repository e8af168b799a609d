"""A JSON object a protein, with all that any other format needs."""

import numpy as np
import orjson

from zoo.core.features import Arrays
from zoo.core.precision import rounded
from zoo.io.write import psipred
from zoo.tasks.prediction import Prediction


def record(prediction: Prediction) -> str:
    fields = {
        "id": prediction.id,
        "description": prediction.description,
        "sequence": prediction.sequence,
        "model": prediction.model,
        "used_profile": prediction.used_profile,
        "unknown_runs": prediction.unknown_runs,
        "labels": prediction.labels,
        "confidence": _rounded(prediction.confidence),
    }
    optional = {
        "values": _rounded(prediction.values),
        "probability": _rounded(prediction.probability),
        "letter_probabilities": {
            task: _rounded(dict(zip(prediction.tasks[task].letters, table.T, strict=True)))
            for task, table in prediction.probabilities.items()
            if task == psipred.TASK and not np.isnan(table).any()
        },
    }
    fields |= {key: own for key, own in optional.items() if own} | {"version": prediction.version}
    return orjson.dumps(fields, option=orjson.OPT_SERIALIZE_NUMPY).decode() + "\n"


def _rounded(arrays: Arrays) -> Arrays:
    return {name: rounded(numbers) for name, numbers in arrays.items()}
