"""The kinds of policy. To add one, give it a folder here, and put its `Kind` in this list."""

from councilsim.core.kind import Kind
from councilsim.policies.chain.kind import CHAIN
from councilsim.policies.council.kind import COUNCIL
from councilsim.policies.matrix.kind import MATRIX
from councilsim.policies.router.kind import ROUTER

# A file goes to the first reader that recognises it.
KINDS: list[Kind] = [ROUTER, COUNCIL, MATRIX, CHAIN]
