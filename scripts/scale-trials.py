#!/usr/bin/env python3
"""Measures accept, report and compare on large generated results: scale-trials.py EXE"""

import json
import os
import pathlib
import random
import subprocess
import sys
import tempfile
import time
from typing import Any

Json = dict[str, Any]

TEMPLATE = pathlib.Path(__file__).parent.parent / "results" / "procurement-h100.json"
GPUS, CASES, SAMPLES = 4, 20, 100
SLOW_NODE, SLOWDOWN = "node0042", 1.08
NOISE = random.Random(1)


def measured(case: Json, factor: float, count: int) -> Json:
    """The case again, with noisy samples around `factor` times its median."""
    middle = case["seconds"]["median"] * factor * NOISE.gauss(1, 0.003)
    samples = sorted(middle * NOISE.gauss(1, 0.002) for _ in range(count))
    median = samples[count // 2]
    seconds = {"median": median, "best": samples[0], "low": samples[0], "high": samples[-1]}
    speedup = case["seconds"]["median"] / median
    rates = {key: case[key] * speedup for key in case if key.endswith("_second") and case[key]}
    return {**case, **rates, "seconds": {**seconds, "samples": [samples]}}


def node(template: Json, cases: list[Json], host: str) -> Json:
    first = template["machine"]["gpus"][0]
    gpus = [{**first, "index": k, "uuid": f"GPU-{host}-{k}"} for k in range(GPUS)]
    factor = SLOWDOWN if host == SLOW_NODE else 1
    return {
        **template,
        "machine": {**template["machine"], "label": host, "host": host, "gpus": gpus},
        "cases": [
            {**measured(case, factor, SAMPLES), "host": host, "device": k, "gpu_uuid": gpu["uuid"]}
            for k, gpu in enumerate(gpus)
            for case in cases
        ],
    }


def timed(what: str, *arguments: str | pathlib.Path) -> str:
    """Runs portbench, prints what that cost, and gives its output."""
    with tempfile.TemporaryFile("w+") as output:
        started = time.monotonic()
        child = subprocess.Popen([sys.argv[1], *arguments], stdout=output)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.monotonic() - started
        code = os.waitstatus_to_exitcode(status)
        print(f"{what}: {seconds:.2f} s, {usage.ru_maxrss / 1024:.0f} MiB, exit code {code}")
        output.seek(0)
        return output.read()


def fleet_trial(template: Json, cases: list[Json], nodes: int, scratch: pathlib.Path) -> None:
    fleet, spec, page = scratch / f"fleet{nodes}", scratch / "spec.json", scratch / "report.html"
    fleet.mkdir()
    for host in (f"node{k:04}" for k in range(nodes)):
        (fleet / f"{host}.json").write_text(json.dumps(node(template, cases, host)))
    spec.write_text(json.dumps({"rules": [{"max_spread": "5%", "devices": GPUS}]}))
    verdicts = timed(f"accept, {nodes} nodes", "accept", spec, fleet)
    timed(f"report, {nodes} nodes", "report", fleet, "--out", page)
    print(f"  the page has {page.stat().st_size / 1e6:.2f} MB")
    print(f"  named by accept: {SLOW_NODE in verdicts}; by report: {SLOW_NODE in page.read_text()}")


def compare_trial(template: Json, case: Json, count: int, scratch: pathlib.Path) -> None:
    files = [scratch / "base.json", scratch / "new.json"]
    for file in files:
        cases = [{**measured(case, 1, 15), "id": f"{case['id']}/{k}"} for k in range(count)]
        file.write_text(json.dumps({**template, "cases": cases}))
    timed(f"compare, {count} cases", "compare", *files)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    template = json.loads(TEMPLATE.read_text())
    cases = [case for case in template["cases"] if case["backend"] == "cuda"][:CASES]
    with tempfile.TemporaryDirectory() as scratch:
        for nodes in (100, 1000):
            fleet_trial(template, cases, nodes, pathlib.Path(scratch))
        compare_trial(template, cases[0], 10_000, pathlib.Path(scratch))


if __name__ == "__main__":
    main()
