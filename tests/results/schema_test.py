"""Holds real result and config files against the schemas, and the other formats against parsers."""

import csv
import io
import json
import pathlib
import subprocess
import sys
import tempfile
import xml.etree.ElementTree

try:
    import jsonschema
except ImportError:
    print("skipped: the jsonschema module is missing")
    sys.exit(77)

executable, source = sys.argv[1], pathlib.Path(sys.argv[2])
small = ["--backend", "serial", "--kernel", "dot,launch", "--size", "1000", "--samples", "2"]


def refuse(constant):
    raise ValueError(f"{constant} is not strict JSON")


def load(text):
    return json.loads(text, parse_constant=refuse)


def validator(name):
    schema = load((source / "schemas" / f"{name}.schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


def output(*arguments):
    with tempfile.TemporaryDirectory() as folder:
        command = [executable, *arguments]
        return subprocess.run(command, cwd=folder, capture_output=True, check=False).stdout.decode()


results = validator("result")
for arguments in (
    ["run", *small, "--traits", "none,atomic"],
    ["run", *small, "--inject-fault", "nan"],
    ["run", *small, "--inject-fault", "crash"],
    ["run", "--backend", "serial", "--kernel", "latency", "--size", "4KiB,8KiB", "--samples", "2"],
    ["health", "--inject-fault", "crash", "--duration", "1"],
    ["validate", *small[:4], "--self-test"],
):
    document = load(output(*arguments, "--format", "json"))
    results.validate(document)
document["cases"][0]["status"] = "fine"
assert not results.is_valid(document)
for path in source.glob("results/*.json"):
    results.validate(load(path.read_text()))

configs = validator("config")
for path in source.glob("configs/*.json"):
    configs.validate(load(path.read_text()))
assert not configs.is_valid({"sweeps": [{"kernal": "dot"}]})
assert not configs.is_valid({"sweeps": [{"seed": 1}]})

projects = validator("project")
projects.validate(load((source / "examples/ci/portbench.json").read_text()))
assert not projects.is_valid({"programs": [{"run": "./bench"}]})
assert not projects.is_valid({"rules": [{"case": "*", "accept": "9%"}]})

table = output("run", *small, "--label", '=a,"b"', "--format", "csv")
assert [row["label"] for row in csv.DictReader(io.StringIO(table))] == ['\'=a,"b"'] * 2
junit = output("run", *small, "--inject-fault", "nan", "--format", "junit")
assert len(xml.etree.ElementTree.fromstring(junit).findall("testsuite/testcase/failure")) == 2
