"""A local Ray cluster that serves the app on the port given, until its standard input closes.

For each line read, it prints the process ids of the replicas that are running.
"""

import sys

import ray
from ray import serve
from ray.serve.context import _get_global_client

from amhate.service.cluster import Options, build

ray.init("local", num_cpus=2, object_store_memory=80 * 1024**2, include_dashboard=False, log_to_driver=False)
try:
    serve.start(http_options={"host": "127.0.0.1", "port": int(sys.argv[1])})
    serve.run(build(Options(replicas=2)), name="test")
    for _ in sys.stdin:
        deployments = _get_global_client().get_serve_details()["applications"]["test"]["deployments"]
        replicas = deployments["amhate"]["replicas"]
        print("replicas", *(each["pid"] for each in replicas if each["state"] == "RUNNING"), flush=True)
finally:
    ray.shutdown()
