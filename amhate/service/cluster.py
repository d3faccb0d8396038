"""The same app as a Ray Serve deployment: `serve run amhate.service.cluster:build replicas=4`."""

import os

from fastapi import FastAPI
from pydantic import BaseModel, ConfigDict, PositiveInt

from amhate.classifier import Classifier
from amhate.errors import AmhateError
from amhate.service.app import create_app
from amhate.service.protocol import KEY_VARIABLE, check_key, read_key

try:
    from ray import serve
except ImportError:
    raise AmhateError("Ray Serve isn't installed: it comes with the `ray` extra.") from None

# Ray's own default of 5 would leave the batcher nothing to batch.
_REQUESTS_PER_REPLICA = 256


class Options(BaseModel):
    """The builder's arguments. `cpus` and `gpus` are what Ray sets aside for each replica."""

    model_config = ConfigDict(extra="forbid")

    replicas: PositiveInt = 2
    cpus: float = 1
    gpus: float = 0


def build(options: Options) -> serve.Application:
    """Reads the key, model and device from the environment, as `amhate serve` does."""
    key = read_key()
    if not key:
        # Where a cluster listens is set elsewhere, and can change while this runs.
        raise AmhateError(f"On a cluster the service always needs a key: set {KEY_VARIABLE}.")
    check_key(key)
    model = os.environ.get("AMHATE_CLASSIFIER__MODEL")
    device = os.environ.get("AMHATE_CLASSIFIER__DEVICE") or "auto"

    def replica() -> FastAPI:
        return create_app(Classifier.load(model, device), key)

    deployment = serve.deployment(
        name="amhate",
        num_replicas=options.replicas,
        ray_actor_options={"num_cpus": options.cpus, "num_gpus": options.gpus},
        max_ongoing_requests=_REQUESTS_PER_REPLICA,
        max_queued_requests=_REQUESTS_PER_REPLICA,
        # A replica that has died is replaced this soon.
        health_check_period_s=2,
        logging_config={"enable_access_log": False},
    )(serve.ingress(replica)())
    return deployment.bind()
