import pandas as pd
import pytest

import councilsim as cs
from tests.policies.router.samples import EXAMPLE
from tests.support import policy_from, refusal

WANTED = [(1, "anthropic", "claude-opus-4-8"), (2, "openai", "gpt-5"), (3, "google", "gemini-2.5-pro")]


def table(text):
    return policy_from(text, "sheet.csv")


def listed(router, job="chat"):
    return [(each.rank, each.provider, each.model) for each in router.jobs[job]]


@pytest.mark.parametrize(
    "text",
    [
        "job,model\nchat,claude-opus-4-8\nchat,gpt-5\nchat,gemini-2.5-pro\n",
        "Task,Model\nchat,claude-opus-4-8\n,gpt-5\n,gemini-2.5-pro\n,\n",
        "job,model,rank\nchat,gemini-2.5-pro,30\nchat,claude-opus-4-8,0\nchat,gpt-5,2\n",
        "job,model,fallback,fallback 2,fallback 3\nchat,claude-opus-4-8,gpt-5,gemini-2.5-pro,-\n",
        "\ufeffTask;Fallback 10;Primary model;Fallback #2;Owner\nchat; gemini-2.5-pro ;claude-opus-4-8;gpt-5;x\n",
        "job,model,1st fallback,second backup,Fallback notes\nchat,claude-opus-4-8,gpt-5,gemini-2.5-pro,x\n",
        'job,model,fallbacks\nchat,claude-opus-4-8,"gpt-5, gemini-2.5-pro"\n',
        "job,model,fallback\nchat,claude-opus-4-8,gpt-5\n,,gemini-2.5-pro\n",
        "Feature,1st choice,2nd choice,Third choice\nchat,claude-opus-4-8,gpt-5,gemini-2.5-pro\n",
        "job,Feature,model\nchat,x,claude-opus-4-8 then gpt-5 and gemini-2.5-pro\n",
        'job,model,"Fallback\r\n1","Notes\n\n(optional)"\nchat,claude-opus-4-8,gpt-5|gemini-2.5-pro,x\n',
        "job,model\nchat,claude-opus-4-8 / gpt-5 or gemini-2.5-pro\n",
        "job,Model,Provider,Fallback,Provider,Fallback 2\nchat,claude-opus-4-8,anthropic,gpt-5,openai,gemini-2.5-pro\n",
        "job,models\nchat,claude-opus-4-8 -> gpt-5 → gemini-2.5-pro\n",
    ],
)
def test_a_sheet_in_any_shape(text):
    assert listed(table(text)) == WANTED


def test_a_provider_is_the_column_then_the_prefix_then_the_vendor():
    router = table(
        "job,model,provider\nchat,openai/x,Azure\nchat,groq/openai/x,\nchat,Claude Sonnet 5,\nchat,y,azure\n"
    )
    assert [provider for _, provider, _ in listed(router)] == ["Azure", "groq", "anthropic", "Azure"]
    assert table("job,model,fallback\nchat,gemini/gemini-2.5-pro,gemini-2.5-flash\n").providers == ("gemini",)
    assert table("job,model,provider\nchat,x,OpenAI\nchat,gpt-5,\n").providers == ("OpenAI",)


def test_fallbacks_have_providers_and_efforts_of_their_own():
    router = table("job,model,provider,effort,fallback,fallback provider\nchat,gpt-5,azure,High,gpt-5,\n")
    assert [tuple(each.pick) for each in router.jobs["chat"]] == [("azure", "gpt-5", "high"), ("openai", "gpt-5", None)]


def test_with_no_ranks_neighbouring_weights_share_one():
    router = table("job,model,weight\nchat,a/x,70%\nchat,b/x,30%\nchat,c/x,\n")
    assert [(each.rank, each.weight) for each in router.jobs["chat"]] == [(1, 70), (1, 30), (2, None)]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("job,model,fallbak\nchat,a/x,b/y\n", "the column 'fallbak' is not understood"),
        ("job,model,Model 2\nchat,a/x,b/y\n", "the column 'Model 2' is not understood"),
        ("job,model,priority\nchat,a/x,2\nchat,b/x,1\n", "If the lowest is tried first, name it rank"),
        ("job,model\nchat,house-model\n", "line 2: councilsim cannot tell who serves 'house-model'"),
        ("job,model,rank\nchat,a/x,first\n", "line 2: the rank is 'first'"),
        ("job,model,rank\nchat,a/x,1\nchat,b/x,\n", "line 3: the rank is missing"),
        ("job,model,weight\nchat,a/x,-1\n", "line 2: the weight is '-1'"),
        ("job,model,fallback\nchat,a/x,\nchat,b/x,\n", "line 3: chat already has a row"),
        ("job,model\nchat,a/x\nChat,b/x\n", "in letter case alone"),
        ("job,model\n,a/x\n", "line 2: this row names no job"),
        ("job,model,Plan B\nchat,a/x,claude-sonnet-4-6\n", "the column 'Plan B' holds models"),
        ("job,model\nchat,gpt-5 (ours)\n", "cannot tell who serves"),
        ("job,model\nchat,gpt-oss:20b\n", "cannot tell who serves"),
        ("job,model\n", "there are no jobs"),
        ("phase,region\na,b\n", "needs the columns job (or task) and model"),
        ("override_set,job,model\ns,chat,a/x\n", "Give it with --overrides"),
    ],
)
def test_what_is_unclear_is_refused(text, said):
    assert said in refusal(table, text)


def test_a_catalogue_and_a_saved_document_read_back(tmp_path):
    router = cs.load(EXAMPLE)
    router.catalogue().to_csv(tmp_path / "lists.csv", index=False)
    router.catalogue().to_parquet(tmp_path / "lists.parquet")
    cs.save(router, tmp_path / "lists.yaml")
    cs.save(router, tmp_path / "lists.json")
    assert [cs.load(path) for path in tmp_path.iterdir()] == [router] * 4
    assert "  - {provider: openai, model: openai/gpt-5.6-terra, effort: low}\n" in (tmp_path / "lists.yaml").read_text()


def test_saving_never_replaces_a_litellm_config(write):
    path = write("config.yaml", EXAMPLE.read_text())
    assert "would overwrite the input" in refusal(cs.save, cs.load(path), path)


def test_an_override_keeps_a_models_provider_and_names_a_real_job():
    router = cs.load(EXAMPLE)
    sets = pd.DataFrame({"override_set": ["local"], "job": ["chat"], "model": ["openai/llama-3.3-70b"]})
    assert router.explain("chat", overrides=sets).provider == "vllm:8000"
    assert "Did you mean 'chat'?" in refusal(router.sweep, sets.assign(job="chats"))
    assert "the column 'enabled' is not read" in refusal(router.sweep, sets.assign(enabled="no"))


@pytest.mark.parametrize("names", [("Azure OpenAI", "azure"), ("Open AI", "OpenAI"), ("Google", "gemini")])
def test_two_spellings_of_a_provider_are_no_cover(names):
    assert len(table("job,model,provider\nchat,x,{}\nchat,y,{}\n".format(*names)).providers) == 1


@pytest.mark.parametrize(("header", "outcome"), [("Enabled", "unknown"), ("Owner", "safe")])
def test_a_column_that_may_switch_a_row_off_is_compared(header, outcome):
    old, new = (table(f"job,model,{header}\nchat,gpt-5,{value}\n") for value in ("yes", "no"))
    assert cs.diff(old, new).outcome == outcome


@pytest.mark.parametrize("cell", ["#N/A", "#DIV/0!", "N/A yet", "TBD/ask", "w/o", "Gemini TBD", "?"])
def test_an_error_or_a_placeholder_is_no_fallback(cell):
    assert f"line 2: {cell!r} is not a model" in refusal(table, f"job,model,fallback\nchat,gpt-5,{cell}\n")


@pytest.mark.parametrize(
    ("cell", "provider"),
    [
        ("OpenAI GPT-4", "openai"),
        ("GPT\u20114\u200b", "openai"),
        ("GPT-4 (Azure)", "Azure"),
        ("Azure OpenAI GPT-4", "Azure OpenAI"),
        ("Claude 3 Haiku on Bedrock", "Bedrock"),
    ],
)
def test_a_retired_model_is_known_as_people_type_it(cell, provider):
    router = table(f"job,model\nchat,{cell}\n")
    assert listed(router) == [(1, provider, cell)]
    assert [finding.code for finding in cs.check(router)] == ["model-retired"]


@pytest.mark.parametrize("header", ["Paused", "On?", "Traffic %"])
def test_a_column_that_may_switch_a_row_makes_a_diff_unknown(header):
    old, new = (table(f"job,model,{header}\nchat,gpt-6-luna,{value}\n") for value in (1, 0))
    assert cs.diff(old, new).outcome == "unknown"


def test_another_name_for_a_provider_moves_no_job_and_escapes_no_rule():
    old = table("job,model,fallback\nchat,Gemini 3.8 Flash,GPT-6 Luna\nlegal,Claude Haiku 4.5,GPT-6 Luna\n")
    text = "job,model,fallback\nchat,Gemini 3.8 Flash,GPT-6 Luna\nlegal,Claude Haiku 4.5,{}/gemini-3.8-flash\n"
    diff = cs.diff(old, table(text.format("gemini")))
    assert (set(diff.frame()["job"]), diff.edits) == ({"legal"}, ["The provider google is now written gemini."])
    for prefix in ("gemini", "vertex_ai"):
        rule = {"where": {"job": "legal"}, "expect": {"provider": {"not": "Google"}}}
        assert cs.diff(old, table(text.format(prefix)), expect=[rule]).outcome == "unsafe"


def test_a_job_can_be_removed_in_place(write):
    path = write("sheet.csv", 'job,model,"a\nnote"\nchat,gpt-5,"x\ny"\n,claude-opus-4-8,\ntag,gpt-5,\n')
    cs.draft(path).without_job("chat").apply()
    assert path.read_text() == 'job,model,"a\nnote"\ntag,gpt-5,\n'


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"PK\x03\x04\xff", "Save the sheet as CSV"),
        ("job,model\ncaf\xe9,gpt-5\n".encode("cp1252"), '"CSV UTF-8"'),
        (b"job,model\n" + b"<" * 7 + b" HEAD\na,gpt-5\n=======\n" + b">" * 7 + b" work\n", "line 2: a merge conflict"),
    ],
)
def test_a_file_that_is_not_a_saved_sheet_says_what_it_is(write, data, said):
    assert said in refusal(cs.load, write("sheet.csv", data))
