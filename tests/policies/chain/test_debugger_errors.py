import councilsim as cs
from tests.support import DATA


def test_a_debugger_shows_no_stale_answer_beside_an_error():
    debugger = cs.widgets.ChainDebugger(cs.load(DATA / "chain/config.toml"), profile="coder")
    assert debugger.result.model == "codex:gpt-5.5"
    debugger.use("profile", "codre")
    assert "Did you mean" in debugger.message
    assert "gpt-5.5" not in debugger._main
    debugger.use("profile", "helper")
    assert (debugger.message, debugger.result.model) == ("", "small-local")
