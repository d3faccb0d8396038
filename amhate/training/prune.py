"""Narrows a transformer's feed-forward layers, which hold most of its work and serve a hundred languages."""

import torch

from amhate.backends.batches import Tokens, by_length, padded
from amhate.backends.network import Network

_BATCH_TOKENS = 2_048
# A share of those left. Two units that repeat each other both look spare, until one of them is gone.
_DROPPED_AT_ONCE = 0.05
_RIDGE = 1e-3


@torch.no_grad()
def narrow(network: Network, samples: Tokens, width: int) -> None:
    """Keeps `width` units in each layer, and refits them to stand in for the rest on text like `samples`."""
    layers = list(network.cpu().eval().body.get_submodule("encoder.layer").children())
    for layer, (mean, covariance) in zip(layers, _moments(network, layers, samples), strict=True):
        inner, outer = layer.get_submodule("intermediate.dense"), layer.get_submodule("output.dense")
        weight = outer.get_parameter("weight").double()
        kept, refitted = _select(covariance, weight, width)
        shift = weight @ mean - refitted @ mean[kept]
        _replace(inner, inner.get_parameter("weight")[kept], inner.get_parameter("bias")[kept])
        _replace(outer, refitted, outer.get_parameter("bias") + shift)
    network.body.config.intermediate_size = width


def _moments(
    network: Network, layers: list[torch.nn.Module], samples: Tokens
) -> list[tuple[torch.Tensor, torch.Tensor]]:
    """The mean and covariance of each layer's units, over the samples' tokens."""
    seen: list[torch.Tensor] = []
    hooks = [
        layer.get_submodule("intermediate").register_forward_hook(lambda _, __, units: seen.append(units))
        for layer in layers
    ]
    size = network.body.config.intermediate_size
    sums, products = torch.zeros(len(layers), size), torch.zeros(len(layers), size, size)
    for batch in by_length(samples, _BATCH_TOKENS):
        ids, mask = map(torch.from_numpy, padded([samples[row] for row in batch]))
        network(ids, mask)
        for at, units in enumerate(each[mask.bool()] for each in seen):
            sums[at] += units.sum(0)
            products[at].addmm_(units.T, units)
        seen.clear()
    for hook in hooks:
        hook.remove()
    count = sum(map(len, samples))
    means = sums.double() / count
    return [
        (mean, each.double() / count - mean.outer(mean)) for mean, each in zip(means, products, strict=True)
    ]


def _select(covariance: torch.Tensor, weight: torch.Tensor, width: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Optimal brain surgeon: drops the units that the others replace best. Gives the rest, and their weights."""
    kept = torch.arange(len(covariance))
    covariance = covariance + _RIDGE * covariance.diagonal().mean() * torch.eye(len(kept))
    wanted = weight @ covariance
    while True:
        inverse = torch.cholesky_inverse(torch.linalg.cholesky(covariance[kept][:, kept]))
        refitted = wanted[:, kept] @ inverse
        if len(kept) <= width:
            return kept, refitted
        loss = refitted.square().sum(0) / inverse.diagonal()
        kept = kept[loss.topk(max(width, int(len(kept) * (1 - _DROPPED_AT_ONCE)))).indices]


def _replace(linear: torch.nn.Module, weight: torch.Tensor, bias: torch.Tensor) -> None:
    linear.register_parameter("weight", torch.nn.Parameter(weight.float().contiguous()))
    linear.register_parameter("bias", torch.nn.Parameter(bias.float()))
