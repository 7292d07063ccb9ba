"""Opens the releases' files with today's executable, and speaks their worker protocol."""

import json
import math
import pathlib
import shutil
import subprocess
import sys
import tempfile

RELEASE = pathlib.Path(__file__).resolve().parent / "5b10767"
SECOND = RELEASE.with_name("9e46edc")
LINES = [json.loads(line) for line in (RELEASE / "worker.jsonl").read_text().splitlines()]
EXCHANGE = list(zip(LINES[::2], LINES[1::2]))


def holds_all_of(new, old):
    """Later releases may add keys, and nothing else."""
    if isinstance(old, dict):
        return all(key in new and holds_all_of(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds_all_of, new, old))
    return math.isclose(new, old, rel_tol=1e-12) if isinstance(old, float) else new == old


def replay():
    """Stands in for the release's worker, which knows only the recorded kinds of request."""
    for line in sys.stdin:
        request = json.loads(line)
        asked, reply = next(pair for pair in EXCHANGE if pair[0]["op"] == request["op"])
        assert asked.keys() <= request.keys() and holds_all_of(
            request.get("case"), asked.get("case")
        )
        print(json.dumps(reply), flush=True)


def portbench(*arguments, code=0, text=None):
    done = subprocess.run(
        [executable, *arguments],
        cwd=folder,
        input=text,
        text=True,
        capture_output=True,
        check=False,
    )
    assert done.returncode == code, (arguments, done.returncode, done.stderr)
    return done.stdout


def results_open_whole():
    for name in ("result.json", "faulty.json", "validation.json"):
        old = json.loads((RELEASE / name).read_text())
        assert holds_all_of(
            json.loads(portbench("export", RELEASE / name, "--format", "json")), old
        )
    header, *cases = map(json.loads, (RELEASE / "killed.json.journal").read_text().splitlines())
    journal = json.loads(portbench("export", RELEASE / "killed.json", "--format", "json"))
    assert len(cases) == 2 and holds_all_of(journal, dict(header, cases=cases))


def the_second_releases_files_serve():
    for name in ("result.json", "versus.json", "imported.json", "health.json"):
        old = json.loads((SECOND / name).read_text())
        assert holds_all_of(json.loads(portbench("export", SECOND / name, "--format", "json")), old)
    header, *cases = map(json.loads, (SECOND / "killed.json.journal").read_text().splitlines())
    journal = json.loads(portbench("export", SECOND / "killed.json", "--format", "json"))
    assert cases and holds_all_of(journal, dict(header, cases=cases))
    listed = json.loads(portbench("list", SECOND / "config.json", "--format", "json"))["cases"]
    stored = json.loads((SECOND / "result.json").read_text())["cases"]
    assert [case["id"] for case in listed] == [case["id"] for case in stored]


def its_verdicts_are_read_and_replaced():
    verdicts = pathlib.Path(shutil.copytree(SECOND / "verdicts", pathlib.Path(folder, "verdicts")))
    portbench("trend", verdicts / "gate.json", "--fail-on-recent", "2", code=1)
    for name, arguments in {
        "gate": ["compare", SECOND / "result.json", SECOND / "result.json"],
        "accept": ["accept", SECOND / "specification.json", SECOND / "result.json"],
        "trend": ["trend", SECOND / "history.csv"],
    }.items():
        old = json.loads((verdicts / f"{name}.json").read_text())
        portbench(*arguments, *(f"--out={file}" for file in verdicts.glob(f"{name}.*")))
        new = json.loads((verdicts / f"{name}.json").read_text())
        assert old.keys() <= new.keys() and new["passed"], name
        assert name == "gate" or holds_all_of(new.get("changes"), old.get("changes"))


def the_config_selects_the_same_cases():
    old = json.loads((RELEASE / "result.json").read_text())["cases"]
    listed = json.loads(portbench("list", RELEASE / "config.json", "--format", "json"))["cases"]
    by_id = {case["id"]: case for case in listed}
    for case in old:
        kept = {key: case[key] for key in ("extents", "params", "bytes", "items")}
        assert holds_all_of(by_id[case["id"]], dict(kept, status="planned")), case["id"]


def the_specification_is_applied():
    verdicts = json.loads(
        portbench(
            "accept",
            RELEASE / "specification.json",
            RELEASE / "result.json",
            "--format",
            "json",
            code=1,
        )
    )
    passed = {}
    for rule in verdicts["rules"]:
        passed.setdefault(rule["rule"], set()).add(rule["verdict"])
    # The release let the triad pass on data that fit in the cache; CHANGELOG.md has that.
    assert "fits_in_cache" in json.dumps(verdicts["rules"][0])
    assert passed == {"triad": {"failed"}, "pool": {"passed"}, "past the cache": {"failed"}}, passed


def the_worker_answers_the_releases_requests():
    requests = "".join(json.dumps(request) + "\n" for request, _ in EXCHANGE)
    replies = [json.loads(line) for line in portbench("worker", text=requests).splitlines()]
    assert len(replies) == len(EXCHANGE)
    for (request, old), new in zip(EXCHANGE, replies):
        assert "error" not in new and old.keys() <= new.keys(), (request, new)
        assert holds_all_of(new.get("check"), old.get("check"))
    old, new = EXCHANGE[0][1], replies[0]
    assert new["protocol"] == 1 and holds_all_of(new["families"], old["families"])
    for kernel, by_backend in old["impls"].items():
        for backend, impls in by_backend.items():
            assert set(impls) <= set(new["impls"][kernel][backend]), (kernel, backend)


def the_gate_takes_the_releases_worker():
    baseline = pathlib.Path(folder, "release")
    baseline.write_text(
        f'#!/bin/sh\nexec "{sys.executable}" "{pathlib.Path(__file__).resolve()}"\n'
    )
    baseline.chmod(0o755)
    verdicts = json.loads(
        portbench(
            "gate",
            "--baseline",
            baseline,
            "--backend",
            "serial",
            "--kernel",
            "gather",
            "--size",
            "100",
            "--processes",
            "2",
            "--threshold",
            "100000%",
            "--format",
            "json",
        )
    )
    recorded = next(reply["seconds"] for request, reply in EXCHANGE if request["op"] == "sample")
    assert [case["base_seconds"] for case in verdicts["cases"]] == [recorded], verdicts


if len(sys.argv) == 1:
    replay()
else:
    executable = shutil.which(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        results_open_whole()
        the_second_releases_files_serve()
        its_verdicts_are_read_and_replaced()
        the_config_selects_the_same_cases()
        the_specification_is_applied()
        the_worker_answers_the_releases_requests()
        the_gate_takes_the_releases_worker()
