import json

import yaml

from tests.policies.router.samples import positions_serving
from tests.support import RECORDED, policy_from


def test_every_answer_recorded_from_litellm():
    answers = 0
    for line in (RECORDED / "litellm-expected.jsonl").read_text().splitlines():
        case = json.loads(line)
        text = yaml.safe_dump(case["config"], sort_keys=False)
        router = policy_from(text, "config.yaml")
        for outage in case["outages"]:
            assert set(outage["served"]) == set(router.jobs)
            for job, position in outage["served"].items():
                assert position in positions_serving(router, text, job, set(outage["down"])), (job, outage, text)
                answers += 1
    assert answers == 3598
