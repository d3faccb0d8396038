"""A local Ray cluster that serves the app on the port given, until its standard input closes.

For each line read, it prints the running replicas' process ids and the addresses that the cluster listens on.
"""

import json
import sys
from importlib import import_module

import ray
from ray import serve
from ray.serve._private.api import call_user_app_builder_with_args_if_necessary
from ray.serve.context import _get_global_client

from amhate.service.cluster import build


def keep_replicas_on_loopback():
    """Each replica opens a gRPC port on every interface, and Ray has no setting for that."""
    replica = import_module("ray.serve._private.replica")
    replica.add_port_to_grpc_server = lambda server, _: server.add_insecure_port("127.0.0.1:0")


def state():
    deployments = _get_global_client().get_serve_details()["applications"]["test"]["deployments"]
    # Ray brings its own psutil.
    psutil = import_module("psutil")
    ours = {process.pid for process in psutil.Process().children(recursive=True)}
    sockets = [each for each in psutil.net_connections("tcp") if each.pid in ours and each.status == "LISTEN"]
    return {
        "replicas": [each["pid"] for each in deployments["amhate"]["replicas"] if each["state"] == "RUNNING"],
        "addresses": [each.laddr.ip for each in sockets],
    }


ray.init(
    "local",
    num_cpus=2,
    object_store_memory=80 * 1024**2,
    include_dashboard=False,
    log_to_driver=False,
    runtime_env={"worker_process_setup_hook": keep_replicas_on_loopback},
)
try:
    serve.start(http_options={"host": "127.0.0.1", "port": int(sys.argv[1])})
    # As `serve run` calls it.
    application = call_user_app_builder_with_args_if_necessary(build, {"replicas": "2"})
    serve.run(application, name="test")
    for _ in sys.stdin:
        print(json.dumps(state()), flush=True)
finally:
    ray.shutdown()
