import pandas as pd

from councilsim.core.blocks import Code, Table
from councilsim.render.html import as_html, as_page
from tests.render.samples import BLOCKS, GRID, TABLE, everywhere


def test_text_is_escaped_everywhere():
    blocks = [*everywhere('<i x="y">'), Code("<i>")]
    for html in (as_html(blocks), as_page("<i>", blocks)):
        assert "<i>" not in html
        assert "<i " not in html
        assert html.count("&lt;i x=&quot;y&quot;&gt;") == 17


def test_blocks_of_text():
    html = as_html(BLOCKS)
    assert '<p class="verdict bad">Unsafe</p>\n<p>Why<small>Compared</small></p>\n<h2>Title</h2>' in html
    assert "<ul><li>one<small>detail</small></li></ul><small>1 more item left out." in html
    assert "<pre>a\n b</pre>" in html


def test_a_tables_formats_give_its_colours_and_numbers():
    html = as_html([TABLE])
    assert '<th>model</th><th>source</th><th class="number">chance done</th>' in html
    assert '<td class="one-line"><span style="color:#F0E442">■</span> haiku</td>' in html
    assert '<td class="one-line" style="background:#4477AA40">rule</td><td class="number">50%</td>' in html
    assert "<small>1 more row left out." in html
    assert "■" not in as_html([TABLE._replace(formats={})])


def test_a_grid_marks_what_is_broken_or_empty():
    ending = 'haiku low<small class="broken">cannot run</small></td><td><small>no model</small></td><td></td></tr>'
    assert ending in as_html([GRID])


def test_only_a_chance_is_called_one():
    assert ">p value</th>" in as_html([Table(pd.DataFrame({"p_value": [1]}))])
