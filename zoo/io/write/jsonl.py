"""A JSON object a protein."""

import orjson

from zoo.io.write.tsv import thousandths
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
        "confidence": {task: thousandths(c) / 1000 for task, c in prediction.confidence.items()},
    }
    if prediction.values:
        fields["values"] = {task: thousandths(x) / 1000 for task, x in prediction.values.items()}
    return orjson.dumps(fields, option=orjson.OPT_SERIALIZE_NUMPY).decode() + "\n"
