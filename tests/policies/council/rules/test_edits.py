from random import Random

import pytest

import councilsim as cs
from tests.support import DATA, random_council, refusal


@pytest.mark.parametrize("suffix", ["yaml", "json"])
def test_edits_make_a_new_council_that_survives_saving(council, tmp_path, suffix):
    edited = (
        council.with_pick("lens-draft", "both", effort="low")
        .with_model("no", "claude")
        .with_job("007", "light", {"both": ("no", "low")}, label="Ünïcode: yes")
        .without_job("decomposition-proposal")
        .retire("sonnet-5", "opus-4.8")
    )
    assert council == cs.load(DATA / "model-council.ts")
    assert edited.picks["both", "lens-draft"] == ("opus-4.8", "low")
    assert edited.default == ("opus-4.8", "medium")
    assert "sonnet-5" not in set(edited.sweep()["model"])
    cs.save(edited, path := tmp_path / f"council.{suffix}")
    assert cs.load(path) == edited


@pytest.mark.parametrize("seed", range(10))
def test_generated_councils_survive_saving(tmp_path, seed):
    cs.save(council := random_council(Random(seed)), tmp_path / "c.yaml")
    assert cs.load(tmp_path / "c.yaml") == council


def test_bad_edits_are_refused(council):
    assert "Did you mean 'haiku'" in refusal(council.with_pick, "lens-draft", "both", "hiaku")
    assert "with_default" in refusal(council.with_pick, "lens-draft", "degraded", "haiku")
    assert "not in use" in refusal(council.with_job, "lens-draft", "light")
    assert "its own successor" in refusal(council.retire, "haiku", "haiku")
