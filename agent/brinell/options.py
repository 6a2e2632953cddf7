"""The base of every table in the settings file."""

from pydantic import BaseModel, ConfigDict


class Options(BaseModel):
    """Unknown keys are refused, and errors never repeat a value, which may be a password."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, hide_input_in_errors=True, allow_inf_nan=False
    )
