"""Compares two recordings, and exits with 1 if they differ. usage: compare.py REAL SIMULATED

A Pod in a crash loop never rests, so each side's last state must be one that the other side has shown.
"""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path

from cases import Object

# What differs from run to run, or from machine to machine.
VARYING = [
    (r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "UID"),
    (r"\d+\.\d+\.\d+\.\d+", "IP"),
    (r"\b((?:job|daemon)-[a-z]+)-[a-z0-9]{5}(?![a-z0-9])", r"\1"),
    (r"back-off \w+ ", "back-off TIME "),
    (r"used: \d+, capacity: \d+", "used: N, capacity: N"),
    (r' "[0-9a-f]{64}"', ""),
    (r"(requested: \d+), capacity: \d+", r"\1"),
    (r"\(combined from similar events\): ", ""),
    (r"\[kube-api-access-\w+ ", "["),
    (r"kube-api-access-\w+(/[^:]+)?", "TOKEN"),
    (r" \(current usage: \d+, peak usage: \d+\)| \(via /proc/self/fd/\d+\), flags: \w+", ""),
    # How far runc gets before it is killed.
    (r"(can't (copy bootstrap data|get final child's PID)|container init was OOM-killed).*", "runc was killed"),
    # The real node reaches no registry, so its pulls fail for another cause than a missing image.
    (r"(rpc error: code = \w+ desc = )?(failed to pull and unpack image \S+ failed to resolve reference \S+) .*", r"\2"),
]


def plain(text: str) -> str:
    for pattern, replacement in VARYING:
        text = re.sub(pattern, replacement, text)
    return text.strip()


def words(fields: Object, *keys: str) -> str:
    return plain(" ".join(str(fields[key]) for key in keys if key in fields))


def state(pod: Object) -> tuple[str, ...]:
    status = pod["status"]
    lines = [words(status, "phase", "reason", "message"), f"has an address: {'podIP' in status}"]
    for condition in status.get("conditions", []):
        # Why the scheduler waits is its own affair, and names the nodes.
        detail = [] if condition["type"] == "PodScheduled" else ["message"]
        lines.append(words(condition, "type", "status", "reason", *detail))
    for kind in ["initContainer", "container", "ephemeralContainer"]:
        for container in status.get(f"{kind}Statuses", []):
            name = container["name"]
            has_restarted = container["restartCount"] > 0
            lines.append(f"{name}: ready {container['ready']}, restarted {has_restarted}")
            for key in ["state", "lastState"]:
                for word, fields in container[key].items():
                    lines.append(f"{name}: {key} {word} {words(fields, 'reason', 'exitCode', 'message')}")
    return tuple(sorted(lines))


def histories(record: Object) -> dict[str, list[tuple[str, ...]]]:
    """For each Pod that still exists, what it has shown, oldest first."""
    seen = defaultdict(list)
    for pod in record["versions"] + record["pods"]:
        seen[plain(pod["metadata"]["name"])].append(state(pod))
    for row in record["rows"]:
        name, ready, status = row.split()[:3]
        seen[f"{plain(name)} (columns)"].append((f"{ready} {status}",))
    present = {plain(pod["metadata"]["name"]) for pod in record["pods"]}
    return {name: states for name, states in seen.items() if name.split()[0] in present}


def facts(record: Object) -> set[str]:
    found = {f"{plain(pod['metadata']['name'])}: exists" for pod in record["pods"]}
    for event in record["events"]:
        if event["type"] == "Warning" and event["source"].get("component") == "kubelet":
            about = event["involvedObject"]
            if about["kind"] == "Pod":
                found.add(f"{plain(about['name'])}: warning {words(event, 'reason', 'message')}")
    for job in record["jobs"]:
        conditions = sorted(words(it, "type", "status", "reason") for it in job["status"].get("conditions", []))
        found.add(f"{job['metadata']['name']}: {conditions} {words(job['status'], 'succeeded', 'failed')}")
    return found | {f"{name}: logs {logs}" for name, logs in record["logs"].items()}


def differences(real: Object, simulated: Object) -> list[str]:
    found = [f"{fact} (only real)" for fact in facts(real) - facts(simulated)]
    found += [f"{fact} (only simulated)" for fact in facts(simulated) - facts(real)]
    theirs, ours = histories(real), histories(simulated)
    for name in theirs.keys() & ours.keys():
        if theirs[name][-1] not in ours[name] or ours[name][-1] not in theirs[name]:
            found += [f"{name}: {line} (only real)" for line in set(theirs[name][-1]) - set(ours[name][-1])]
            found += [f"{name}: {line} (only simulated)" for line in set(ours[name][-1]) - set(theirs[name][-1])]
    return sorted(found)


def main(real_file: str, simulated_file: str) -> int:
    real, simulated = (json.loads(Path(file).read_text()) for file in (real_file, simulated_file))
    lines = Path(__file__).with_name("accepted.txt").read_text().splitlines()
    accepted = [re.compile(line) for line in lines if line and not line.startswith("#")]
    count = 0
    for stage in ["broken", "mended"]:
        found = differences(real[stage], simulated[stage])
        unexpected = [line for line in found if not any(pattern.match(line) for pattern in accepted)]
        print(f"{stage}: {len(real[stage]['pods'])} Pods, {len(found) - len(unexpected)} accepted differences")
        print("".join(f"  {line}\n" for line in unexpected), end="")
        count += len(unexpected)
    print(f"{count} other differences")
    return 1 if count else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
