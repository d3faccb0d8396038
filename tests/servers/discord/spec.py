"""Holds requests to Discord's published OpenAPI file, where that is at hand."""

import json
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator, validators
from jsonschema.exceptions import best_match

SPEC = Path(__file__).parents[4] / "shared/specs/discord/openapi.json"


def _type(validator, types, instance, schema):
    # Discord takes an id as a number too, and discord.py sends some that way.
    if not (schema.get("format") == "snowflake" and isinstance(instance, int)):
        yield from Draft202012Validator.VALIDATORS["type"](validator, types, instance, schema)


_Validator = validators.extend(Draft202012Validator, {"type": _type})


@cache
def _spec():
    return json.loads(SPEC.read_bytes())


@cache
def _body_validator(method, route):
    body = _spec()["paths"][route][method].get("requestBody")
    schema = body["content"]["application/json"]["schema"] if body else {"type": "null"}
    return _Validator({**schema, "components": _spec()["components"]})


def violation(method, route, query, body):
    """What is wrong with a request to a route such as "/channels/{channel_id}/messages", or None."""
    operation = _spec()["paths"].get(route, {}).get(method.lower())
    if operation is None:
        return "no such route"
    if unknown := set(query) - {parameter["name"] for parameter in operation.get("parameters", ())}:
        return f"unknown query parameters {sorted(unknown)}"
    error = best_match(_body_validator(method.lower(), route).iter_errors(body))
    return error and f"{error.json_path}: {error.message[:300]}"
