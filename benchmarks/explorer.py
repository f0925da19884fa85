"""From a change in the explorer to its redraw, against drawing the same grid with matplotlib in an Output widget.

Both are timed in Python, up to the moment when the new content is ready to send to the browser.
"""

from itertools import cycle

import ipywidgets
from IPython.display import Image

import councilsim as cs
from benchmarks.inputs import override_rows
from benchmarks.timing import finish, race, target


def measure(set_count):
    explorer = cs.widgets.Explorer(cs.load(), override_rows(set_count))
    explorer.live.value = False
    explorer.job.value = "lens-draft"
    output = ipywidgets.Output()
    # A control redraws only when its value changes, so each round takes the next of these.
    sets = cycle(explorer.overrides.sets)
    searches = cycle(["e", "a"])
    efforts = cycle(["low", "xhigh"])

    def search():
        explorer.search.value = next(searches)

    def choose_set():
        explorer.tabs.selected_index = 0
        explorer.override_set.value = next(sets)

    def edit():
        explorer.effort.value = next(efforts)
        explorer.edits["Change the pick"].click()

    def with_matplotlib():
        output.outputs = ()
        output.append_display_data(Image(cs.figures.precedence_grid(explorer.result).png()))

    print(f"Explorer with {set_count:,} sets")
    times = race(search=search, set=choose_set, edit=edit, matplotlib=with_matplotlib)
    # A callback that failed would be quick, and would say so only in the widget.
    assert not explorer.message.value
    assert len(explorer.diff.frame())
    target("a filter or set, times as fast", times["matplotlib"] / max(times["search"], times["set"]), at_least=8)
    target("an edit with its diff, times as fast", times["matplotlib"] / times["edit"], at_least=8)


measure(3)
measure(1000)
finish()
