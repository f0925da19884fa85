import councilsim as cs
from tests.support import DATA, refusal


def test_every_misspelling_in_a_council_file_comes_at_once(write):
    text = (DATA / "team-council.yaml").read_text()
    for old, new in [
        ("model: rival", "model: rivel"),
        ("      cloud-only: {model: big", "      clod-only: {model: big"),
        ("    label: Tag", "    lable: Tag"),
        ("anchor: answer", "anchor: anwser"),
    ]:
        text = text.replace(old, new)
    message = refusal(cs.load, write("c.yaml", text))
    for expected in (
        "4 problems",
        "c.yaml, line 32",
        "mean 'rival'",
        "mean 'cloud-only'",
        "mean 'label'",
        "mean 'answer'",
    ):
        assert expected in message


def test_a_council_offers_its_data_to_tab_completion(council):
    assert {"jobs", "models", "efforts", "scenarios", "picks"} <= set(dir(council))
