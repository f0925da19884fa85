"""How a council resolves. Nothing here reads a file.

A good order to read it in:

1. `spec` is a council in plain Python, and `overrides` holds override sets as they were written.
2. `tables` turns a council into arrays of codes, and has the one resolver, `Tables.resolve`.
3. `layers` does the same for overrides, with the help of `names`, `reach` and `stack`.
4. `sweep`, `seats`, `explain`, `roles`, `crossings` and `traces` each ask `Layers` one question.

A *code* is a name's position in a list of names, or `ABSENT` (-1) for no name. An array that is "by scenario and job"
has those axes, in that order.
"""
