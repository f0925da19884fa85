"""A review as SimPy processes that draw on one container. The benchmarks time it too."""

import simpy

from tests.reference import is_blocked


def simpy_run(steps, fates, ceiling, random):
    """One run's calls, and whether any was refused."""
    environment = simpy.Environment()
    allowance = simpy.Container(environment, init=ceiling)
    ended, calls = {}, []

    def lane(step, fate, attempts):
        if fate == "never" or random.random() >= step.get("chance", 1):
            return "not-needed"
        if is_blocked(step, ended):
            return "blocked"
        if fate == "unavailable":
            return fate
        for _ in range(step.get("turns", 1)):
            for _ in range(attempts):
                if step.get("gated", True):
                    if not allowance.level:
                        return "refused"
                    yield allowance.get(1)
                calls.append(step["name"])
                if random.random() >= step.get("failure", 0):
                    break
            else:
                return "failed"
        return "done"

    def review():
        for step, fate in zip(steps, fates):
            ended[step["name"]] = yield environment.process(lane(step, *fate))

    environment.run(environment.process(review()))
    return len(calls), "refused" in ended.values()
