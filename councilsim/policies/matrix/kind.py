"""The matrix as a kind of policy: its file and its options. Whatever needs pandas is a lazy import."""

from councilsim.core.file import DOCUMENTS
from councilsim.core.kind import Kind, Reader, Source
from councilsim.core.options import Option, Options
lazy from councilsim.policies.matrix.matrix import Matrix
lazy from councilsim.policies.matrix.read import read_matrix


def _is_a_list(source: Source) -> bool:
    return isinstance(source.document().value, list)


def _read(source: Source, options: Options) -> Matrix:
    return read_matrix(source.document(), source.file.origin)


MATRIX = Kind(
    "matrix",
    readers=[
        Reader(
            DOCUMENTS,
            "a matrix, which is a list of rules",
            _read,
            _is_a_list,
            sign=rb'(?s)\bselector"?:.{0,500}\btarget"?:',
        )
    ],
    options=[
        Option(
            name="values",
            flag="--values",
            help="Matrix: sweep every combination of these.",
            commands=("sweep",),
            metavar="KEY=A,B",
            repeats=True,
        ),
    ],
)
