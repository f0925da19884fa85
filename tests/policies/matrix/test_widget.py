import councilsim as cs
from tests.support import DATA

MATRIX = cs.load(DATA / "matrix/rules.yaml")


def test_the_debugger_takes_what_explain_takes():
    context = {"skill": ["docs", "security-review"], "phase": "triage", "agent": "editor", "extra": {"region": "eu"}}
    debugger = cs.widgets.MatrixDebugger(MATRIX, **context)
    assert debugger.result.frame().equals(MATRIX.explain(context).frame())
    assert len(debugger.result.frame()) == 5


def test_a_value_that_no_rule_names_is_marked():
    debugger = cs.widgets.MatrixDebugger(MATRIX)
    debugger.use("skill", "docs | security-review")
    assert debugger.result.rule == "security-work" and "No rule names" not in debugger.html
    debugger.use("phase", "triag")
    assert "No rule names triag. Did you mean triage?" in debugger.html
