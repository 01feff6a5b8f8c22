"""Holds rightsize to a plain model on small seeded fleets.

The model tries every set of nodes, and every way to put the departing pods on them. A plan cannot
choose a pod's node, so it may fall short of that, but its bound must never exceed it.
"""

import itertools
import random
from collections import namedtuple

from plain import apart, group, node, pods
from rightsize_test import Planning, carried_out, steps_in

GROUPS = {"small": (4, 10), "medium": (8, 18), "large": (12, 31)}  # Cores and price.
MOST_NEW = 2  # In each group.
Pod = namedtuple("Pod", "name app cpu apart owned")


def takes(pool, present, pod):
    return (pod.cpu + sum(each.cpu for each in present) <= GROUPS[pool][0]
            and not (pod.apart and any(each.app == pod.app for each in present)))


def random_cluster(chance):
    """Maps each node to its group and its pods."""
    apps = [(f"app{i}", chance.choice([1, 1, 2, 3, 5]), chance.random() < 0.3) for i in range(4)]
    nodes = {f"n{i}": (chance.choice(list(GROUPS)), []) for i in range(chance.randint(2, 5))}
    for number in range(chance.randint(3, 10)):
        pod = Pod(f"p{number}", *chance.choice(apps), chance.random() < 0.92)
        pool, present = chance.choice(list(nodes.values()))
        if takes(pool, present, pod):
            present.append(pod)
    return nodes


def objects_of(nodes):
    sizes = {name: sum(pool == name for pool, _ in nodes.values()) for name in GROUPS}
    objects = [group(name, sizes[name] + MOST_NEW, sizes[name], cpu, price)
               for name, (cpu, price) in GROUPS.items()]
    for name, (pool, present) in nodes.items():
        objects.append(node(name, GROUPS[pool][0], {"pool": pool}))
        for pod in present:
            (made,) = pods(pod.app, [name], "Deployment" if pod.owned else None, cpu=pod.cpu,
                           affinity=apart(pod.app) if pod.apart else {})
            made["metadata"]["name"] = pod.name
            objects.append(made)
    return objects


def can_place(homeless, nodes):
    if not homeless:
        return True
    return any(takes(pool, present, homeless[0]) and can_place(
        homeless[1:], [*nodes[:i], (pool, [*present, homeless[0]]), *nodes[i + 1:]])
        for i, (pool, present) in enumerate(nodes))


def least_cost(nodes):
    choices = []
    for stays in itertools.product((True, False), repeat=len(nodes)):
        kept = list(itertools.compress(nodes.values(), stays))
        homeless = [pod for (_, present), it in zip(nodes.values(), stays) if not it
                    for pod in present]
        for counts in itertools.product(range(MOST_NEW + 1), repeat=len(GROUPS)):
            after = kept + [(pool, []) for pool, count in zip(GROUPS, counts) for _ in range(count)]
            choices.append((sum(GROUPS[pool][1] for pool, _ in after), homeless, after))
    return next(cost for cost, homeless, after in sorted(choices, key=lambda each: each[0])
                if all(pod.owned for pod in homeless)
                and sum(GROUPS[pool][0] - sum(pod.cpu for pod in present)
                        for pool, present in after)
                >= sum(pod.cpu for pod in homeless)
                and can_place(sorted(homeless, key=lambda pod: -pod.cpu), after))


class Exhaustive(Planning):
    def cost_after(self, name, nodes, plan):
        """Carries the cluster's part of the plan out on the model."""
        add, moves, remove = steps_in(plan, name)
        nodes = {key: (pool, list(present)) for key, (pool, present) in nodes.items()}
        nodes.update({f"{step['nodeGroup']}/new-{i + 1}": (step["nodeGroup"], [])
                      for step in add for i in range(step["nodes"])})
        going = {each["node"]: nodes.pop(each["node"])[1] for each in remove}
        for move in moves:
            pod = next(each for each in going[move["from"]] if f"shop/{each.name}" == move["pod"])
            self.assertTrue(pod.owned and takes(*nodes[move["to"]], pod), move)
            going[move["from"]].remove(pod)
            nodes[move["to"]][1].append(pod)
        self.assertFalse(any(going.values()))
        return sum(GROUPS[pool][1] for pool, _ in nodes.values())

    def test_plans_are_valid_and_nearly_always_the_cheapest(self):
        clusters = {f"c{seed:03}": random_cluster(random.Random(seed)) for seed in range(300)}
        fleet = {name: objects_of(nodes) for name, nodes in clusters.items()}
        plan = self.plan(fleet)
        dearer = {}
        for totals in plan["clusters"]:
            name = totals["name"]
            least, cost = least_cost(clusters[name]), self.cost_after(name, clusters[name], plan)
            self.assertEqual(totals["hourlyAfter"], cost, name)
            self.assertTrue(totals["lowerBound"] <= least <= cost, (least, totals))
            if cost > least:
                dearer[name] = (totals["hourlyBefore"], cost, least)
        self.assertLessEqual(len(dearer), 6, dearer)
        self.assertEqual(self.plan(carried_out(fleet, plan))["moves"], [])
        self.assertEqual(self.plan(fleet, "--threads 1"), self.plan(fleet, "--threads 5"))
