"""From a click in the explorer to the painted answer, in a real browser, against the round trip of an empty widget.

It has the example's council and 1,000 generated hosts: alone, and then with the example's rules, traffic and workload.
"""

import shutil
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.inputs import write_fleet
from benchmarks.timing import finish, target
from tests.browser.lab import LAPTOP, chromium, jupyter_lab, run_all, write_notebook
from tests.support import DATA

ROUNDS = 25
EMPTY_WIDGET = '''
import anywidget, traitlets

class Empty(anywidget.AnyWidget):
    _esm = """export default {render({model, el}) {
      el.innerHTML = "<button id=empty>0</button>";
      el.firstChild.onclick = () => model.send({});
      model.on("change:count", () => el.firstChild.textContent = model.get("count"));
    }}"""
    count = traitlets.Int().tag(sync=True)

empty = Empty()
empty.on_msg(lambda *_: setattr(empty, "count", empty.count + 1))
empty
'''
# Acts, waits for the watched element to change, and then for the end of the frame that paints it.
CLICK_TO_PAINT = """([acted, value, watched]) => new Promise(resolve => {
  const control = document.querySelector(acted);
  const observer = new MutationObserver(() => {
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
  });
  observer.observe(document.querySelector(watched), {subtree: true, childList: true, characterData: true});
  const start = performance.now();
  if (value === null) control.click();
  else Object.assign(control, {value}).dispatchEvent(new Event("change", {bubbles: true}));
})"""


def milliseconds(page, acted, watched, value=None):
    page.wait_for_timeout(150)
    return page.evaluate(CLICK_TO_PAINT, [acted, value, watched])


def cell(job):
    return f"""[data-cell='["{job}","both"]']"""


def measure(page, address, folder, title, opened):
    write_notebook(folder / f"{title}.ipynb", EMPTY_WIDGET, f"import councilsim as cs\ncs.widgets.Explorer({opened})")
    run_all(page, address(f"{title}.ipynb"))
    page.locator(".cs-Explorer").scroll_into_view_if_needed()
    times = {"empty": [], "choose": [], "edit": []}
    for number in range(ROUNDS + 1):
        times["empty"].append(milliseconds(page, "#empty", "#empty"))
        times["choose"].append(milliseconds(page, cell(("lens-draft", "round-report")[number % 2]), ".side"))
        # Each job gets another model every time that its turn comes.
        model = ("haiku", "gpt-5.5", "gpt-5.6-sol")[number // 2 % 3]
        times["edit"].append(milliseconds(page, "select[aria-label=Model]", ".cs-Explorer .bottom", model))
    assert "safe to merge" in page.locator(".cs-Explorer .top").inner_text().lower()

    medians = {name: median(own[1:]) for name, own in times.items()}
    print(f"Explorer with {title}\n    " + ", ".join(f"{name} {time:,.1f} ms" for name, time in medians.items()))
    target("choosing a cell, in round trips", medians["choose"] / medians["empty"], at_most=2)
    target("an edit with its diff, in round trips", medians["edit"] / medians["empty"], at_most=4)


with TemporaryDirectory() as name, chromium() as browser, jupyter_lab(name) as address:
    folder = Path(name)
    shutil.copytree(DATA, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("hosts"))
    write_fleet(folder / "hosts", 1000)
    for title, opened in (("hosts", "'model-council.ts', 'hosts'"), ("everything", "cs.load_project()")):
        page = browser.new_page(viewport=LAPTOP)
        measure(page, address, folder, title, opened)
        page.close()
finish()
