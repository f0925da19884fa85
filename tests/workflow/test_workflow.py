"""The generated workflow, under the real actionlint and gh. `make workflow-test` runs this."""

import json
import subprocess
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import UnixStreamServer
from tempfile import TemporaryDirectory
from threading import Thread

import pytest

from tests.cli.test_github import LISTS, run_step


class Comments(BaseHTTPRequestHandler):
    """A mock of GitHub's comments on one pull request, with one comment to a page."""

    def do_GET(self):
        page = int(self.path.partition("?page=")[2].partition("&")[0] or 0)
        more = page + 1 < len(self.server.comments)
        link = f'<http://api.github.localhost/repos/o/r/issues/7/comments?page={page + 1}>; rel="next"' if more else ""
        self.answer(200, self.server.comments[page : page + 1], link)

    def do_POST(self):
        assert self.path == "/repos/o/r/issues/7/comments"
        self.store(len(self.server.comments))

    def do_PATCH(self):
        self.store(int(self.path.removeprefix("/repos/o/r/issues/comments/")))

    def store(self, number):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.may_write:
            self.server.comments[number : number + 1] = [{"id": number, "user": {"type": "Bot"}, **sent}]
        self.answer(200 if self.server.may_write else 403, {})

    def answer(self, status, body, link=""):
        self.send_response_only(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Link", link)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


@pytest.fixture
def github(git, write, cli):
    """The mock, whose `push(text)` changes the routing file and runs the comment step."""
    write("lists.csv", LISTS)
    cli("init", "--workflow", "--no-notebooks")
    git.commit()
    git("update-ref", "refs/remotes/origin/main", "main")
    with TemporaryDirectory() as folder, UnixStreamServer(f"{folder}/socket", Comments) as server:
        # gh then sends every request to this socket, and none to a network.
        Path(folder, "config.yml").write_text(f'version: "1"\nhttp_unix_socket: {folder}/socket\n')
        variables = {"GH_CONFIG_DIR": folder, "GH_HOST": "github.localhost", "GH_TOKEN": "none", "DO_NOT_TRACK": "1"}
        variables |= {
            "GH_NO_UPDATE_NOTIFIER": "1",
            "GITHUB_WORKFLOW_REF": "gate.yml",
            "GITHUB_JOB": "routing",
            "ISSUES": "repos/o/r/issues",
            "NUMBER": "7",
        }

        def push(text):
            write("lists.csv", text)
            ran = run_step(Path.cwd(), "plan=", **variables)
            assert ran.returncode == 0, ran.stderr
            return ran.stdout

        server.push, server.comments, server.may_write = push, [], True
        Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("options", [(), ("--no-notebooks",)])
@pytest.mark.parametrize("folder", [".", "a b/${{ it's }}"])
def test_actionlint_passes_it(folder, options, git, write, cli):
    write(f"{folder}/lists.csv", LISTS)
    cli("init", folder, "--workflow", *options)
    ran = subprocess.run(["actionlint"], capture_output=True, text=True)
    assert (ran.returncode, ran.stdout) == (0, "")


def test_one_comment_follows_the_pull_request(github):
    others = [
        {"id": 0, "user": {"type": "Bot"}, "body": "Coverage is 90%."},
        {"id": 1, "user": {"type": "User"}, "body": "<!-- councilsim gate.yml routing -->\nSafe to merge."},
    ]
    github.comments += others
    github.push(LISTS)
    assert github.comments == others
    for text, verdict in [
        (LISTS.replace("gpt-5.6-terra", ""), "Not safe to merge"),
        (LISTS.replace("terra", "sol"), "Safe to merge"),
        ("job\n", "could not judge"),
        (LISTS, "No change"),
    ]:
        assert github.push(text) == ""
        *kept, ours = github.comments
        assert kept == others and verdict in ours["body"]


def test_a_run_that_may_not_comment_carries_on(github):
    github.may_write = False
    assert github.push(LISTS.replace("terra", "sol")).startswith("::notice::")
    assert github.comments == []
