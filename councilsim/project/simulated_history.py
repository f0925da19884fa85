"""A made-up history of a spreadsheet of fallbacks, for a notebook whose project has none of its own."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from councilsim.io.git import run_git
from councilsim.project.history import history
from councilsim.review.history import History

FILE = "fallbacks.csv"
FIRST_VERSION = """Task,Model,Fallback
Answer a customer,claude-sonnet-4-5,gpt-5
Summarise a ticket,claude-haiku-4-5,
Tag a ticket,gpt-5-mini,claude-haiku-4-5
"""
# Each commit's day and subject, and the text that it replaces with another.
COMMITS = (
    ("2026-01-12", "List the models for each task", "", ""),
    ("2026-03-02", "Move to Sonnet 4.6", "claude-sonnet-4-5", "claude-sonnet-4-6"),
    ("2026-04-20", "Translate tickets", "Tag a ticket", "Translate,gpt-5-mini,\nTag a ticket"),
    ("2026-08-03", "Move the small jobs to Luna", "gpt-5-mini", "gpt-5.6-luna"),
    ("2026-09-14", "Give summaries a fallback", "claude-haiku-4-5,\n", "claude-haiku-4-5,gpt-5.6-luna\n"),
    ("2026-11-09", "Translate with Gemini", "Translate,gpt-5.6-luna", "Translate,gemini-3.8-flash"),
)


def simulated_history(note: str) -> History:
    """It is read from a real repository, which is made for the purpose and then removed."""
    text = FIRST_VERSION
    commands = []
    for day, subject, old, new in COMMITS:
        text = text.replace(old, new)
        moment = datetime.fromisoformat(f"{day}T12:00Z").timestamp()
        commands += ["commit refs/heads/example", f"committer example <> {moment:.0f} +0000"]
        commands += [f"data {len(subject)}", subject, f"M 644 inline {FILE}", f"data {len(text)}", text]
    with TemporaryDirectory() as folder:
        run_git(folder, "init")
        run_git(folder, "fast-import", feed="\n".join(commands).encode())
        return replace(history(Path(folder, FILE), rev="example"), notes=(note,))
