"""A stand-in for GitHub's runner, which runs one job of a workflow in the current folder.

usage: github.py WORKFLOW JOB [EXPRESSION=VALUE...]

It runs `run` steps and labrun's own action. It passes over other people's actions, and steps that need sudo.
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import yaml

PROJECT = Path(__file__).resolve().parents[2]
Step = dict[str, Any]


def fill(text: object, context: dict[str, str]) -> str:
    """Only a step's output may be unset, so that a misspelt input is an error."""

    def value(found: re.Match[str]) -> str:
        return context.get(found[1], "") if found[1].startswith("steps.") else context[found[1]]

    return re.sub(r"\$\{\{ (.*?) \}\}", value, str(text))


def run_script(step: Step, context: dict[str, str]) -> int:
    with tempfile.NamedTemporaryFile("r") as outputs, tempfile.NamedTemporaryFile("r") as folders:
        own = {name: fill(value, context) for name, value in step.get("env", {}).items()}
        env = {**os.environ, **own, "GITHUB_OUTPUT": outputs.name, "GITHUB_PATH": folders.name, "GITHUB_ACTION_PATH": str(PROJECT)}
        code = subprocess.run(["bash", "-eo", "pipefail", "-c", fill(step["run"], context)], env=env, check=False).returncode
        for line in outputs.read().splitlines():
            name, _, value = line.partition("=")
            context[f"steps.{step['id']}.outputs.{name}"] = value
        os.environ["PATH"] = ":".join([*folders.read().splitlines(), os.environ["PATH"]])
        return code


def run_action(step: Step, context: dict[str, str]) -> int:
    action = yaml.safe_load((PROJECT / "action.yml").read_text())
    if unknown := set(step["with"]) - set(action["inputs"]):
        raise ValueError(f"the action has no input {unknown}")
    inputs = {f"inputs.{name}": fill(step["with"].get(name, known["default"]), context) for name, known in action["inputs"].items()}
    inner = {**context, **inputs}
    code = run_steps(action["runs"]["steps"], inner)
    for name, output in action["outputs"].items():
        print(f"output {name}={fill(output['value'], inner)}", flush=True)
    return code


def run_steps(steps: list[Step], context: dict[str, str]) -> int:
    for step in steps:
        if "/labrun@" in step.get("uses", ""):
            code = run_action(step, context)
        elif "run" in step and not step["run"].startswith("sudo "):
            code = run_script(step, context)
        else:
            continue
        if code:
            return code
    return 0


def main(workflow: str, job: str, *values: str) -> int:
    context = {name: value for name, _, value in (pair.partition("=") for pair in values)}
    with tempfile.TemporaryDirectory() as temp:
        os.environ.update(RUNNER_TEMP=temp, RUNNER_OS="Linux", RUNNER_ARCH="X64", GITHUB_ACTIONS="true")
        return run_steps(yaml.safe_load(Path(workflow).read_text())["jobs"][job]["steps"], context)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
