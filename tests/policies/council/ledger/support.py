"""What the tests of ledgers share."""

import json


def call(job, model, effort, harness, **more):
    return {
        "model": model,
        "effort": effort,
        "harness": harness,
        "resolutionTrace": {"jobId": job, "scenario": "both"},
    } | more


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def counts(replay):
    return [replay.count(verdict) for verdict in ("match", "drift", "not compared")]
