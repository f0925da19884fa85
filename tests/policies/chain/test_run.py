import pandas as pd

import councilsim as cs
from tests.policies.chain.support import CHAIN, chain_of


def test_strict_mode_and_capabilities(cli):
    arguments = ("check", CHAIN / "config.toml", "--cases", CHAIN / "requests.csv")
    assert "--capabilities" in cli(*arguments).err
    for strict, severity in (((), "warning"), (("--strict",), "error")):
        ran = cli(*arguments, "--capabilities", CHAIN / "capabilities.yaml", *strict, "--format", "json")
        assert {f["code"]: (f["severity"], f["where"][-6:]) for f in ran.json["findings"]} == {
            "missing-capability": ("error", "line 7"),
            "engine-mismatch": (severity, "line 6"),
        }
    rejected = cs.Chain(strict=True).explain(request_model="codex:x", request_engine="claude")
    assert (rejected.rejected, rejected.model) == (True, None)


def test_a_request_left_with_no_model_lacks_what_it_needs():
    old, new = (chain_of(f'[defaults]\nmodel = "{m}"').with_capabilities({"m": ["tools"]}) for m in ("m", ""))
    diff = cs.diff(old, new, pd.DataFrame({"requires": ["tools"]}))
    assert [f.message for f in diff.introduced] == ["A request needs tools, but it gets no model."]
