"""The models that the settings name."""

from pathlib import Path

from brinell.diagnosis.classifier import Classifier
from brinell.errors import BrinellError
from brinell.service.settings import Settings

Models = dict[Path | None, Classifier]


def load_models(settings: Settings) -> Models:
    """Each file once, so that the sensors that share it are batched together."""
    models: Models = {}
    for index, sensor in enumerate(settings.sensors):
        path = settings.model_for(sensor)
        if path and path not in models:
            try:
                models[path] = Classifier.load(path)
            except BrinellError as error:
                key = f"sensors[{index}].model" if sensor.model else "model"
                raise BrinellError(f"{key}: {error}") from error
    return models
