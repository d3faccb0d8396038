"""Downloads the public sources, each from a pinned address and against a pinned checksum."""

import hashlib
import sys
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import httpx

from amhate.errors import AmhateError
from amhate.workbench import web

PINNED = Path(__file__).with_name("sources.toml")


class File(NamedTuple):
    path: str
    size: int
    sha256: str


class Source(NamedTuple):
    at: str
    """The repository and commit."""
    credit: str
    licence: str
    files: dict[str, File]


def sources() -> dict[str, Source]:
    return {
        name: Source(**entry | {"files": {file: File(*pins) for file, pins in entry["files"].items()}})
        for name, entry in tomllib.loads(PINNED.read_text("utf-8")).items()
    }


def fetch(data: Path, server: str, only: Sequence[str] = ()) -> None:
    """Fills `data` with a folder for each source. What is there already is checked and kept."""
    known = sources()
    if unknown := [name for name in only if name not in known]:
        raise AmhateError(f"There is no source {unknown[0]!r}: choose from {', '.join(known)}.")
    faults = []
    with web.client(follow_redirects=True) as client:
        for name in only or known:
            source = known[name]
            print(f"{name}: {source.credit}. Licence: {source.licence}.", file=sys.stderr)
            (data / name).mkdir(parents=True, exist_ok=True)
            for file_name, file in source.files.items():
                url = f"{server.rstrip('/')}/{source.at}/{quote(file.path)}"
                try:
                    _ensure(client, url, file, data / name / file_name)
                except (httpx.ConnectError, httpx.ConnectTimeout, httpx.UnsupportedProtocol) as error:
                    raise AmhateError(f"Can't reach {server}: {web.cause(error)}.") from None
                except (AmhateError, *web.FAULTS) as error:
                    # One source that was taken down shouldn't cost the others.
                    faults.append(f"{data / name / file_name}: {web.cause(error)}")
    if faults:
        raise AmhateError(f"{'; '.join(faults)}. The other files are in place; run it again to retry.")


def _ensure(client: httpx.Client, url: str, file: File, target: Path) -> None:
    if target.exists():
        if hashlib.sha256(target.read_bytes()).hexdigest() != file.sha256:
            raise AmhateError("it differs from the published file, so move it away")
        return
    with client.stream("GET", url) as response:
        content = b"".join(web.body(response, file.size))
    if hashlib.sha256(content).hexdigest() != file.sha256:
        raise AmhateError("the download has the wrong checksum, and was not kept")
    partial = target.with_name(f".{target.name}.partial")
    partial.write_bytes(content)
    partial.replace(target)
