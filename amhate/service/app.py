"""The HTTP API, as an ASGI app on any judge."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from hmac import compare_digest
from importlib.metadata import version
from typing import Annotated, Any
from zlib import crc32

from fastapi import APIRouter, Depends, FastAPI, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from amhate.batching import Batcher, Judge
from amhate.operating import OperatingPoints
from amhate.service.intake import Intake
from amhate.service.metrics import Metered, Metrics
from amhate.service.moderations import Moderation, ModerationRequest, Moderations
from amhate.service.page import page_routes
from amhate.service.protocol import MAX_BODY_BYTES
from amhate.service.refusals import Refusal, handle_refusals
from amhate.service.schemas import Failure, Model, Result, Results, Text, Texts, Words

_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Failure, "description": meaning}
    for status, meaning in {
        401: "The service has a key, and it wasn't given",
        413: "Too many texts, characters or bytes",
        422: "A body of another shape",
        429: "The queue is full: wait for Retry-After",
    }.items()
}


def create_app(judge: Judge, key: str | None = None) -> FastAPI:
    """With a key, only the page, the docs and /health answer without it."""
    batcher, metrics = Batcher(judge), Metrics()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with closing(batcher):
            yield

    app = FastAPIOffline(
        title="amhate",
        summary="Finds political, religious and racist hate in Amharic text. Nothing that is sent is stored.",
        version=version("amhate"),
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        lifespan=lifespan,
        max_body_size=MAX_BODY_BYTES,
        # Where OpenTelemetry is set up, FastAPI would export error messages, which can quote a text.
        telemetry={"logs": False, "tracing": False, "metrics": False},
    )
    handle_refusals(app)
    app.add_middleware(Metered, metrics=metrics)
    locks = [_lock(key)] if key else []
    app.include_router(_api(Intake(batcher, metrics), judge.operating_points), dependencies=locks)
    app.include_router(page_routes())

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers once the model is loaded."""
        return {"status": "ok"}

    @app.get("/metrics", dependencies=locks, response_class=Response)
    async def prometheus_metrics() -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    return app


def _api(intake: Intake, points: OperatingPoints) -> APIRouter:
    api = APIRouter(prefix="/v1", responses=_REFUSALS)
    name = f"amhate-{crc32(repr(points).encode()):08x}"

    @api.post("/classify")
    async def classify(body: Texts) -> Results:
        """One verdict for each text."""
        return Results(model=name, results=list(map(Result.of, await intake.classify(body.texts))))

    @api.post("/explain")
    async def explain(body: Text) -> Words:
        """The words of a text that weighed most in its hate score."""
        # JSON can spell half an emoji, which can't be sent back.
        return Words(words=await intake.explain(body.text.encode(errors="replace").decode()))

    @api.post("/moderations")
    async def moderations(body: ModerationRequest) -> Moderations:
        """OpenAI's moderation API. A category is raised at the `balanced` preset's flag level."""
        verdicts, threshold = await intake.classify(body.texts), points.levels["balanced"].flag
        return Moderations(model=name, results=[Moderation.of(verdict, threshold) for verdict in verdicts])

    @api.get("/model")
    async def model() -> Model:
        """What each threshold catches and costs."""
        return Model(model=name, levels=points.levels, curve=points.curve)

    return api


def _lock(key: str) -> Any:
    async def require_key(
        given: Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))],
    ) -> None:
        if not (given and compare_digest(given.credentials.encode(), key.encode())):
            message = "Send the service's key, as in Authorization: Bearer KEY."
            raise Refusal(401, "invalid_api_key", message, {"WWW-Authenticate": "Bearer"})

    return Depends(require_key)
