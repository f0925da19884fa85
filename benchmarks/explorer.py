"""From a change in the explorer to its redraw, against drawing the same grid with matplotlib in an Output widget.

Both are timed in Python, up to the moment when the new content is ready to send to the browser.
"""

from itertools import cycle

import ipywidgets
from IPython.display import Image

import councilsim as cs
from benchmarks.inputs import override_rows
from benchmarks.timing import finish, race, target


def measure(count):
    explorer, output = cs.widgets.Explorer(cs.load(), override_rows(count)), ipywidgets.Output()
    explorer.live.value, explorer.job.value = False, "lens-draft"
    sets, searches, efforts = cycle(explorer.override_set.options[1:]), cycle("ea"), cycle(["low", "xhigh"])

    def edit():
        explorer.effort.value = next(efforts)
        explorer.edits["Change the pick"].click()

    def with_matplotlib():
        output.outputs = ()
        output.append_display_data(Image(cs.figures.precedence_grid(explorer.result).png()))

    def choose_set():
        explorer.tabs.selected_index = 0
        explorer.override_set.value = next(sets)

    print(f"Explorer with {count:,} sets")
    times = race(
        search=lambda: setattr(explorer.search, "value", next(searches)),
        set=choose_set,
        edit=edit,
        matplotlib=with_matplotlib,
    )
    assert not explorer.message.value and len(explorer.diff.frame())
    target("a filter or set, times as fast", times["matplotlib"] / max(times["search"], times["set"]), at_least=8)
    target("an edit with its diff, times as fast", times["matplotlib"] / times["edit"], at_least=8)


measure(3)
measure(1000)
finish()
