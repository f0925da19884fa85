import pytest

from councilsim.core.errors import Problems
from councilsim.core.file import File
from councilsim.io.documents import read_document, write_document
from councilsim.io.files import read_file
from tests.support import refusal


def read(name, content):
    data = content if isinstance(content, bytes) else content.encode()
    return read_document(File(name, name, data), Problems()).value


def lines(mapping):
    return {key: span.line for key, span in mapping.spans.items()}


def test_yaml_guesses_no_types():
    assert read("f.yaml", "a: no\nb: 007\nc: 2027-01-01\nd:") == {"a": "no", "b": "007", "c": "2027-01-01", "d": None}


def test_yaml_keeps_lines_and_repeats():
    top = read("f.yaml", "a: 1\nb:\n  - x\n  - y\na: 2\n")
    assert lines(top) == {"a": 5, "b": 2}
    assert [span.line for span in top["b"].written] == [3, 4]
    assert top.repeats == ["a"]


def test_json_keeps_repeats():
    top = read("f.json", '\ufeff{"a": 1, "a": 2}')
    assert top == {"a": 2}
    assert top.repeats == ["a"]


def test_a_merge_gives_way_to_written_keys_and_to_earlier_merges():
    top = read("f.yaml", "x: &x {a: x, b: x}\ny: &y {b: y, c: y}\nz: {<<: [*x, *y], a: z}\nq: {'<<': *y}")
    assert top["z"] == {"a": "z", "b": "x", "c": "y"}
    assert lines(top["z"]) == {"a": 3, "b": 1, "c": 2}
    assert list(top["q"]) == ["<<"]


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("f.txt", "a: 1", "f.txt: expected a YAML or JSON file"),
        ("f.yaml", "# nothing", "f.yaml: the file is empty."),
        ("f.yaml", "a: 1\n b: 2", "f.yaml, line 2: this is not valid YAML"),
        ("f.yaml", "a: \x01", "it holds a control character"),
        ("f.yaml", "a: !!int 1", "line 1: YAML tags are not read."),
        ("f.yaml", "a: &a [*a]", "an alias has no finished anchor"),
        ("f.yaml", "a: 1\n[b]: 2\nc: 3", "line 2: a key must be text."),
        ("f.yaml", "a: 1\n---\nb: 2", "more than one YAML document"),
        ("f.yaml", b"\xef\xbb\xbfa: 1\n\xe9: 2", "f.yaml, line 2: this is not UTF-8 text."),
        ("f.yaml", "a: 1".encode("utf-16-le"), "f.yaml, line 1: this is not UTF-8 text."),
        ("f.json", '{\n"a" 1}', "f.json, line 2, column 5: this is not valid JSON (Expecting ':' delimiter)"),
        ("f.json", "[NaN]", "f.json: this is not valid JSON (NaN is not a JSON value)"),
    ],
)
def test_bad_documents(name, content, said):
    assert said in refusal(read, name, content)


@pytest.mark.parametrize("name", ["f.yaml", "f.json"])
def test_what_is_written_reads_back(tmp_path, name):
    document = {"z": ["no", "007", "null", "é"], "a": {"count": 2, "live": True}}
    write_document(document, tmp_path / name)
    assert repr(read_document(read_file(str(tmp_path / name)), Problems()).data()) == repr(document)


def test_a_document_is_not_written_in_another_format(tmp_path):
    assert "End the name in .yaml or .json." in refusal(write_document, {}, tmp_path / "f.csv")


@pytest.mark.parametrize(
    ("text", "remedy"),
    [("a:\n\tb: 1\n", "not tabs"), ("a:\xa0b\nc: 1\n", "no-break space"), ("a: [\n", "Mend the syntax")],
)
def test_a_cause_that_cannot_be_seen_is_named(text, remedy):
    assert remedy in refusal(read, "f.yaml", text)
