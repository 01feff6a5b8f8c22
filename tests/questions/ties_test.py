"""Carries plans out under a plain model of kube-scheduler, which breaks ties at random."""

import math
import random
from collections import Counter
from copy import deepcopy
from dataclasses import dataclass, field

from plain import apart, group, node, pods
from rightsize_test import Planning, steps_in

GROUPS = {"general": (16, 64, 77), "compute": (32, 64, 136), "memory": (16, 128, 101)}


@dataclass
class Machine:
    pool: str
    millicores: int = 0
    mebibytes: int = 0
    apps: Counter = field(default_factory=Counter)

    def use_with(self, app):
        """The asked and the offered amount of each resource, or None if the pod does not fit."""
        number, millicores, mebibytes = app
        use = ((self.millicores + millicores, GROUPS[self.pool][0] * 1000),
               (self.mebibytes + mebibytes, GROUPS[self.pool][1] * 1024))
        fits = (all(asked <= offered for asked, offered in use) and self.apps.total() < 110
                and not (number % 5 == 0 and self.apps[app]))
        return use if fits else None

    def take(self, app):
        self.millicores += app[1]
        self.mebibytes += app[2]
        self.apps[app] += 1


def best_nodes(machines, app):
    """By LeastAllocated, BalancedAllocation and the built-in spread over hosts."""
    uses = {name: use for name, each in machines.items() if (use := each.use_with(app))}
    crowds = {name: round(machines[name].apps[app] * math.log(len(uses) + 2) + 2) for name in uses}
    least, most = min(crowds.values(), default=0), max(crowds.values(), default=0)
    scores = {name: sum((offered - asked) * 100 // offered for asked, offered in (cpu, memory)) // 2
              + int((1 - abs(cpu[0] / cpu[1] - memory[0] / memory[1]) / 2) * 100)
              + 2 * (100 * (most + least - crowds[name]) // most)
              for name, (cpu, memory) in uses.items()}
    highest = max(scores.values(), default=0)
    return [name for name, score in scores.items() if score == highest]


def sprawl(chance, size):
    """A cluster's machines, the application of each pod, and its objects."""
    apps = [(number, cpu, cpu * chance.choice([1, 2, 4, 4, 8, 12])) for number in range(size)
            for cpu in [chance.choice([100, 250, 500, 500, 1000, 1000, 2000, 4000])]]
    machines = {f"n{i}": Machine(chance.choice(list(GROUPS))) for i in range(size)}
    objects, app_of = [], {}
    for name, (cpu, memory, price) in GROUPS.items():
        objects.append(
            group(name, 999, sum(it.pool == name for it in machines.values()), cpu, price))
        objects[-1]["spec"]["template"]["status"]["allocatable"]["memory"] = f"{memory}Gi"
    for name, machine in machines.items():
        cpu, memory, _ = GROUPS[machine.pool]
        objects.append(node(name, cpu, {"pool": machine.pool}, memory=f"{memory}Gi"))
        for app in chance.choices(apps, k=12):
            if machine.use_with(app):
                machine.take(app)
                (pod,) = pods(f"app{app[0]}", [name], cpu=f"{app[1]}m",
                              requests={"memory": f"{app[2]}Mi"},
                              affinity={} if app[0] % 5 else apart(f"app{app[0]}"))
                pod["metadata"]["name"] = f"p{len(app_of)}"
                app_of[f"shop/p{len(app_of)}"] = app
                objects.append(pod)
    return machines, app_of, objects


class Ties(Planning):
    def test_pods_land_where_the_scheduler_may_put_them_and_fit_wherever_it_does(self):
        chance = random.Random(1)
        clusters = {f"c{i}": sprawl(chance, size) for i, size in enumerate([12, 30, 60, 100] * 2)}
        plan = self.plan({name: objects for name, (_, _, objects) in clusters.items()})
        self.assertLess(plan["hourlyAfter"], 1.12 * plan["lowerBound"])
        for name, (machines, app_of, _) in clusters.items():
            add, moves, remove = steps_in(plan, name)
            machines.update({f"{step['nodeGroup']}/new-{i + 1}": Machine(step["nodeGroup"])
                             for step in add for i in range(step["nodes"])})
            for each in remove:
                del machines[each["node"]]
            for run in range(6):
                now = deepcopy(machines)
                for move in moves:
                    choices = best_nodes(now, app_of[move["pod"]])
                    self.assertTrue(choices if run else move["to"] in choices, (run, move))
                    now[chance.choice(choices) if run else move["to"]].take(app_of[move["pod"]])
