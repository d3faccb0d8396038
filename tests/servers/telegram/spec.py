"""Checks calls and updates against the published description of the Bot API."""

import json
from functools import cache
from pathlib import Path

SPEC = Path(__file__).parents[4] / "shared/specs/telegram/api.json"
SCALARS = {
    "String": (str,),
    "Integer": (int,),
    "Float": (int, float),
    "Boolean": (bool,),
    "InputFile": (tuple,),
}


@cache
def _spec():
    return json.loads(SPEC.read_bytes())


def call_faults(method, params):
    """What is wrong with a call. An upload is a (name, bytes) pair."""
    described = _spec()["methods"].get(method)
    return _field_faults(params, described, method) if described else [f"{method}: no such method"]


def result_faults(method, result):
    """What is wrong with the server's own answer."""
    return _faults(result, _spec()["methods"][method]["returns"], f"result of {method}")


def _faults(value, types, where):
    return min((_type_faults(value, name, where) for name in types), key=len)


def _type_faults(value, name, where):
    if name in SCALARS:
        return [] if type(value) in SCALARS[name] else [f"{where}: not {name}"]
    if name.startswith("Array of "):
        if not isinstance(value, list):
            return [f"{where}: not an array"]
        return [
            fault for item in value for fault in _type_faults(item, name.removeprefix("Array of "), where)
        ]
    described = _spec()["types"][name]
    if "subtypes" in described:
        # RichText is its own subtype by way of arrays, which ends because arrays do.
        return _faults(value, described["subtypes"], where)
    return _field_faults(value, described, where) if isinstance(value, dict) else [f"{where}: not {name}"]


def _field_faults(value, described, where):
    fields = {field["name"]: field for field in described.get("fields", [])}
    faults = [f"{where}.{name}: missing" for name in fields if fields[name]["required"] and name not in value]
    for name, item in value.items():
        if name in fields:
            faults += _faults(item, fields[name]["types"], f"{where}.{name}")
        else:
            faults.append(f"{where}.{name}: unknown")
    return faults
