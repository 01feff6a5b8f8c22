#!/usr/bin/env python3
"""Compares what `placement place` says fits with what a real control plane runs.

For a count, it asks for the most replicas that fit. The real cluster must bind them all, and must
not bind one more. For a rolling update, it runs that many replicas, changes their template, and
compares whether the update completes. It fails on any false "fits", or if 1% are false refusals.
Cases in which the engine means to be stricter than kube-scheduler are counted apart.
"""

import argparse
import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "bench"))

from cases import Case, Generator, Json, shared_objects, typed  # noqa: E402
from cluster import Cluster, missing_programs, real_cluster  # noqa: E402
from device_cases import DeviceGenerator  # noqa: E402
from reporting.programs import positive, run  # noqa: E402
from volume_cases import VolumeGenerator  # noqa: E402

TOPICS = {"admission": Generator, "volumes": VolumeGenerator, "devices": DeviceGenerator}
MOST_REPLICAS = 16
CASES_PER_CLUSTER = 100
# How long nothing must happen before a pod counts as one that will not run.
QUIET_SECONDS = 5

Pods = dict[str, list[Json]]


def ask(binary: Path, folder: Path, fleet: list[Json], workloads: list[Json]) -> dict[str, Json]:
    """The decisions by namespace."""
    (folder / "fleet.json").write_text(json.dumps(fleet))
    done = run(binary, "place", "--fleet", folder / "fleet.json", "-f", "-", "-o", "json",
               stdin=json.dumps(workloads), statuses=(0, 1))
    return {each["request"]["namespace"]: each
            for each in map(json.loads, done.stdout.splitlines())}


def bound(pods: Pods, case: Case, image: str = "app:1") -> int:
    return sum("nodeName" in pod["spec"] and pod["spec"]["containers"][0]["image"] == image
               for pod in pods.get(case.name, []))


def binding_of(case: Case, replicas: int) -> Json:
    return typed("work.karmada.io/v1alpha2", "ResourceBinding", "web", case.name, spec={
        "resource": {"apiVersion": "apps/v1", "kind": case.workload["kind"], "name": "web"},
        "replicas": replicas, "clusters": [{"name": "default", "replicas": replicas}],
        "placement": {}})


def most_that_fit(binary: Path, folder: Path, fleet: list[Json], cases: list[Case]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for replicas in range(1, MOST_REPLICAS + 1):
        decisions = ask(binary, folder, fleet, [case.sized(replicas) for case in cases])
        counts.update(name for name, each in decisions.items()
                      if each["status"] == "Scheduled" and counts[name] == replicas - 1)
    return counts


def compare(binary: Path, folder: Path, cluster: Cluster, cases: list[Case]) -> Counter[str]:
    verdicts: Counter[str] = Counter()

    def judge(case: Case, topic: str, verdict: str, detail: str) -> None:
        verdicts[f"{topic}: {verdict}"] += 1
        if verdict.startswith("false"):
            print(f"{case.name}: {topic}: {verdict}: {detail}", flush=True)

    cluster.create(*(case.objects for case in cases))
    ours = most_that_fit(binary, folder, cluster.facts(), cases)
    rolling = [case for case in cases if case.next_template and ours[case.name] > 0]
    started = {case.name for case in rolling}
    for case in rolling[::2]:  # These get some room to spare.
        ours[case.name] = max(min(ours[case.name] - 1, 6), 1)
    cluster.create(*([case.sized(ours[case.name])] for case in cases))
    first = cluster.settle(4 * QUIET_SECONDS, lambda pods: all(
        bound(pods, case) == ours[case.name] for case in cases), started)

    fleet = cluster.facts()
    for case in rolling:
        fleet += [case.sized(ours[case.name]), binding_of(case, ours[case.name])]
    updates = [case.sized(ours[case.name], case.next_template) for case in rolling]
    decisions = ask(binary, folder, fleet, updates) if updates else {}
    for workload in updates + [case.sized(ours[case.name] + 1) for case in cases
                               if case.name not in started]:
        cluster.change_spec(workload)
    second = cluster.settle(QUIET_SECONDS, lambda pods: False, started)

    for case in cases:
        count = ours[case.name]
        if bound(first, case) < count:
            judge(case, "count", "false fit", f"{bound(first, case)} of {count} were bound")
        elif case.name in started:
            said = decisions[case.name].get("message", "")
            rolled = bound(second, case, "app:2")
            if (rolled == count) == (decisions[case.name]["status"] == "Scheduled"):
                judge(case, "rollout", "completes" if rolled == count else "sticks", "")
            else:
                judge(case, "rollout", "false refusal" if rolled == count else "false fit",
                      f"{rolled} of {count} were replaced; {said}")
        elif count < MOST_REPLICAS and bound(second, case) > count:
            judge(case, "count", f"stricter about {case.stricter}" if case.stricter
                  else "false refusal", f"more than {count} were bound")
        else:
            judge(case, "count", "none fit" if count == 0 else
                  "exact" if count < MOST_REPLICAS else f"{MOST_REPLICAS} fit", "")
    return verdicts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, required=True)
    parser.add_argument("--cases", type=positive, default=1000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--topics", nargs="+", choices=TOPICS, default=list(TOPICS),
                        help="the cases take turns among these")
    options = parser.parse_args()
    if status := missing_programs():
        return status

    verdicts: Counter[str] = Counter()
    seeds = range(options.first_seed, options.first_seed + options.cases)
    for start in range(0, len(seeds), CASES_PER_CLUSTER):
        batch = seeds[start:start + CASES_PER_CLUSTER]
        with tempfile.TemporaryDirectory() as folder, real_cluster(Path(folder)) as cluster:
            cluster.create(shared_objects(batch[0] // CASES_PER_CLUSTER % 2 == 0))
            cases = [TOPICS[options.topics[seed % len(options.topics)]](seed).case()
                     for seed in batch]
            verdicts += compare(options.binary, Path(folder), cluster, cases)
    for verdict, count in sorted(verdicts.items()):
        print(f"{count:5} {verdict}")
    fits, refusals = (sum(count for verdict, count in verdicts.items() if verdict.endswith(ending))
                      for ending in ("false fit", "false refusal"))
    return 0 if fits == 0 and 100 * refusals < options.cases else 1


if __name__ == "__main__":
    sys.exit(main())
