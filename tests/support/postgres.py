"""A real PostgreSQL server in a folder of its own, reached through a socket there."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import pytest


@contextmanager
def postgres_server():
    """Gives the folder that holds the socket. The user is `amhate`, with no password."""
    found = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None)
    if not found or not find_spec("psycopg"):
        pytest.skip("needs PostgreSQL's programs and the postgres extra")
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="pg") as folder:
        if user:
            shutil.chown(folder, user)

        def control(*args):
            command = [found, "-D", f"{folder}/data", *args]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        control("init", "-o", "--username=amhate --auth=trust --encoding=UTF8 --no-locale --no-sync")
        control("start", "-l", f"{folder}/log", "-o", f"-k {folder} -c listen_addresses= -c fsync=off")
        try:
            yield folder
        finally:
            control("stop", "-m", "immediate")
