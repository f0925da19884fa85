"""A review as SimPy processes that draw on one container. The benchmarks time it too."""

import simpy

from tests.reference import is_blocked


def plain_steps(workload):
    """A workload's steps as the dicts that this model and the reference take."""
    return [{key: value for key, value in vars(step).items() if value not in (None, ())} for step in workload.steps]


def simpy_run(steps, availabilities, ceiling, random):
    """One run's calls, and whether any was refused. `availabilities` are from `reference.step_fates`."""
    environment = simpy.Environment()
    allowance = simpy.Container(environment, init=ceiling)
    outcomes = {}
    calls = []

    def lane(step, availability, attempts):
        if availability == "never" or random.random() >= step.get("chance", 1):
            return "not-needed"
        if is_blocked(step, outcomes):
            return "blocked"
        if availability == "unavailable":
            return "unavailable"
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
        for step, (availability, attempts) in zip(steps, availabilities):
            outcomes[step["name"]] = yield environment.process(lane(step, availability, attempts))

    environment.run(environment.process(review()))
    return len(calls), "refused" in outcomes.values()
