import councilsim as cs
from tests.support import host


def test_model_mappings_write_only_on_save_and_show_their_errors(write):
    path = write("h.json", host(lens_draft={"dual": {"model": "haiku", "effort": "low"}}))
    before, mappings = path.read_text(), cs.widgets.ModelMappings(path)
    mappings.reset.click()
    assert "opus-4.8 high" in mappings.effect.value and path.read_text() == before
    mappings.role.value, mappings.column.value = "second-seat", "Single"
    mappings.set.click()
    assert "em dash" in mappings.message.value
    mappings.save.click()
    assert path.read_text() == '{\n  "version": 1\n}\n'
