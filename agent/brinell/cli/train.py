"""`brinell train`"""

from pathlib import Path
from typing import Annotated

import typer

from brinell.cli.common import validated
from brinell.extras import needs_extra


def train(
    manifest: Annotated[Path, typer.Argument(help="A CSV with a row per recording.")],
    out: Annotated[Path, typer.Option(help="The folder for the model, report and checkpoints.")],
    method: Annotated[
        str | None, typer.Option(help="multiscale or scalogram, in place of the default method.")
    ] = None,
    augment: Annotated[
        str | None,
        typer.Option(
            help="A GAN of the method, or none, class-weights, oversample or smote. "
            "By default, the method's GAN if its samples pass their check."
        ),
    ] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same model.")] = 0,
    size: Annotated[str, typer.Option(help="compact, or published (needs a GPU).")] = "compact",
    effort: Annotated[float, typer.Option(help="Multiplies the number of training steps.")] = 1.0,
    sample_rate: Annotated[
        float | None, typer.Option(help="The model's rate in Hz; recordings are resampled to it.")
    ] = None,
    window: Annotated[
        float | None, typer.Option(help="The seconds of signal that the default method takes in.")
    ] = None,
    physical: Annotated[
        bool, typer.Option(help="Vary the signal's speed, noise, gain and mounting in training.")
    ] = True,
    simulate: Annotated[
        bool | None,
        typer.Option(
            help="Lay simulated bearing defects over the healthy signal. By default, when the "
            "faults given are none, or only some of inner_race, outer_race and ball."
        ),
    ] = None,
) -> None:
    """Train a model from labelled recordings. Run it again to resume after an interruption."""
    from brinell_training.options import RunOptions

    options = validated(
        RunOptions,
        method=method,
        augment=augment,
        seed=seed,
        size=size,
        effort=effort,
        sample_rate=sample_rate,
        window=window,
        physical=physical,
        simulate=simulate,
    )
    with needs_extra("train", "training"):
        from brinell_training import run
        from brinell_training.folder import RunFolder

    card = run.train(manifest, out, options).card
    print(f"model: {RunFolder(out).model}")
    print(f"report: {RunFolder(out).report}")
    print(f"augmenter: {card.augmenter} ({card.generated_samples} generated samples)")
    print(f"balanced accuracy on held-aside data: {card.scores['balanced_accuracy']:.1%}")
