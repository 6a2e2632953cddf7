"""Running a torch network the way the agent runs its graph."""

import numpy as np
import torch
from torch import Tensor, nn

from brinell.arrays import Floats
from brinell.diagnosis.classifier import Scores

_BATCH = 128


def network_outputs(network: nn.Module, features: Tensor) -> tuple[Tensor, ...]:
    """The logits, then the novelty if the network gives one."""
    outputs = network(features)
    return outputs if isinstance(outputs, tuple) else (outputs,)


@torch.no_grad()
def score_features(network: nn.Module, features: Floats) -> Scores:
    device = next(network.parameters()).device
    batches = [
        network_outputs(network, batch.to(device))
        for batch in torch.split(torch.from_numpy(features), _BATCH)
    ]
    logits, *novelty = (torch.cat(output).cpu().numpy() for output in zip(*batches, strict=True))
    return Scores(logits, novelty[0] if novelty else np.zeros(len(logits), np.float32))
