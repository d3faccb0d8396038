"""Errors as OpenAI's clients read them. None repeats anything that was sent."""

from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

_SHAPES = {
    "classify": '{"texts": ["...", "..."]}',
    "explain": '{"text": "..."}',
    "moderations": '{"input": "..."}, with a text or a list of texts (images are not judged)',
}


class Refusal(HTTPException):
    def __init__(self, status: int, code: str, message: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(status, message, headers)
        self.code = code


def handle_refusals(app: FastAPI) -> None:
    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> JSONResponse:
        code = error.code if isinstance(error, Refusal) else HTTPStatus(error.status_code).name.lower()
        return JSONResponse(
            {"error": {"message": error.detail, "code": code}}, error.status_code, error.headers
        )

    # FastAPI's own answer quotes the input.
    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, _: RequestValidationError) -> JSONResponse:
        shape = _SHAPES[request.scope["route"].name]
        message = f"Send Content-Type: application/json and a body like {shape}."
        return await refused(request, Refusal(422, "invalid_request", message))
