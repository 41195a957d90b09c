"""Sends recorded requests through the Python client, for interfaces.c."""

import os
import sys
import time
from pathlib import Path

import thicket
from thicket import codec

requests = codec.unpacker()
requests.feed(Path(sys.argv[1]).read_bytes())
spent_ns = starts = 0
image = None
with thicket.Client(os.environ["THICKET_ADDRESS"]) as client:
    for method, params, is_timed in requests:
        if method == "world.restore":
            params["image"] = image
        began = time.perf_counter_ns()
        if method == "world.tick":
            starts += len(client.tick(**params).start)
        else:
            result = client.call(method, **params)
            starts += len(result.get("steps", ()))
            image = result.get("image", image)
        spent_ns += (time.perf_counter_ns() - began) * is_timed
print(spent_ns, starts)
