import os
import stat

import pytest

from councilsim.core import limits
from councilsim.io.files import PIPE_BYTES, read_file
from councilsim.io.writing import refuse_overwrite, replacing, write_text
from tests.support import refusal


@pytest.mark.parametrize("size", [0, 1, PIPE_BYTES, 5 * PIPE_BYTES + 1])
def test_a_file_is_read_whole(write, size):
    data = os.urandom(size)
    assert read_file(str(write("f.csv", data))).data == data


def test_each_format_has_its_own_limit(write):
    data = bytes(limits.TYPESCRIPT_BYTES + 1)
    assert read_file(str(write("f.yaml", data))).data == data
    assert "f.ts: bytes: 2,097,153 is over the limit" in refusal(read_file, str(write("f.ts", data)))


def test_a_wrong_path_is_named(tmp_path):
    absent = str(tmp_path / "absent" / "f")
    assert refusal(read_file, absent, "f") == "f: cannot read it: no such file or directory. Check the path."
    assert refusal(write_text, absent, "") == f"{absent}: cannot write it: no such file or directory. Check the path."


def test_a_write_that_fails_leaves_the_old_file_and_no_draft(write, tmp_path):
    path = write("f", "old")
    with pytest.raises(RuntimeError), replacing(path) as stream:
        stream.write(b"new")
        raise RuntimeError
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_write_keeps_links_and_the_mode(write, tmp_path):
    path = write("f", "old")
    path.chmod(0o640)
    link = tmp_path / "link"
    link.symlink_to(path)
    write_text(link, "new")
    assert link.is_symlink()
    assert path.read_text() == "new"
    assert stat.S_IMODE(path.stat().st_mode) == 0o640


@pytest.mark.parametrize(
    ("output", "clashes"),
    [
        ("policy.yaml", True),
        ("hard-link.txt", True),
        ("not-yet.yaml", True),
        ("hosts/new.json", True),
        ("linked-from-hosts.txt", True),
        ("hosts/notes.md", False),
        ("other.yaml", False),
    ],
)
def test_an_output_may_not_be_or_join_an_input(write, tmp_path, output, clashes):
    policy = write("policy.yaml", "")
    hosts = write("hosts/a.json", "").parent
    (tmp_path / "hard-link.txt").hardlink_to(policy)
    (hosts / "b.json").symlink_to(write("linked-from-hosts.txt", ""))
    inputs = [None, policy, hosts, tmp_path / "not-yet.yaml"]
    if clashes:
        assert "this would overwrite the input" in refusal(refuse_overwrite, tmp_path / output, inputs)
    else:
        refuse_overwrite(tmp_path / output, inputs)
