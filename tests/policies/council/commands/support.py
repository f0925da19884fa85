"""What the tests of the council's commands share."""

from tests.support import DATA

TEAM = DATA / "team-council.yaml"


def printed(cli, *arguments):
    """The rows that a command prints as JSON. It must succeed."""
    ran = cli(*arguments, "--format", "json")
    assert ran.code == 0, ran.err
    return ran.json["rows"]


def values(rows, *columns, **where):
    """Some columns of the rows that have the given values."""
    chosen = [row for row in rows if all(row[column] == value for column, value in where.items())]
    return [tuple(row[column] for column in columns) for row in chosen]
