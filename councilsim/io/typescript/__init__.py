"""Rennet's `model-council.ts`, read without a JavaScript engine.

`parse` and `erase` give a tree with no types. `module` runs what the file runs on loading, through `execute`,
`evaluate` and `library`, which refuse whatever they do not list. `read` makes a council of the result, and `digest`
sums up the code that the council does not account for.
"""
