import councilsim as cs
from tests.support import refusal


def test_names_stay_as_typed(council, write):
    names = ["no", "NA", "007", "null", "1e3"]
    write("f/a.yaml", "".join(f"{name}: {{tier: {{light: {{effort: low}}}}}}\n" for name in names))
    table = write("b.csv", "override_set,tier,effort\n" + "".join(f"{name},light,low\n" for name in names))
    for path in (table, table.parent / "f"):
        assert council.sweep(cs.load_overrides(path))["override_set"].unique().tolist() == ["defaults", *names]


def test_all_misspellings_come_at_once_with_places_and_nearest_names(council, write):
    path = write(
        "s.csv", "override_set,tier,job,scenario,model,effort\na,ligth,,,haiku,\n\nb,,lens-drat,boht,sonet-5,hgih\n"
    )
    problems = refusal(council.sweep, cs.load_overrides(path)).splitlines()[1:]
    assert [line.strip() for line in problems] == [
        f"{path}, line 2: unknown tier 'ligth'. Did you mean 'light'?",
        f"{path}, line 4: unknown effort 'hgih'. Did you mean 'high'?",
        f"{path}, line 4: unknown job 'lens-drat'. Did you mean 'lens-draft'?",
        f"{path}, line 4: unknown model 'sonet-5'. Did you mean 'sonnet-5'?",
        f"{path}, line 4: unknown scenario 'boht'. Did you mean 'both'?",
    ]


def test_misspelt_keys_and_names_come_together(write):
    message = refusal(
        cs.load_overrides,
        write(
            "s.yaml",
            "a:\n  taks: {}\n  task:\n    lens-draft:\n      both: {modle: haiku}\n    round-reprot: {model: hiaku}\n",
        ),
    )
    for expected in (
        "line 2",
        "mean 'task'",
        "line 5",
        "mean 'model'",
        "line 6",
        "mean 'round-report'",
        "mean 'haiku'",
    ):
        assert expected in message
