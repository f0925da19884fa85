import re

import pandas as pd

from councilsim.core.blocks import Code, Fold, Table
from councilsim.render.colours import hues_of, model_colour
from councilsim.render.html import as_html
from tests.render.samples import BLOCKS, GRID, TABLE, everywhere


def without_styles(html):
    """What GitHub keeps."""
    return re.sub(r' (style|class|tabindex|scope|aria-hidden)="[^"]*"|\n', "", html)


def test_text_is_escaped_everywhere():
    blocks = [*everywhere('<i x="y">'), Code("<i>")]
    outside_attributes = re.sub(r'(title|data-heading)="[^"]*"', "", as_html([*blocks, Fold('<i x="y">', blocks)]))
    assert not re.search("<i[ >]", outside_attributes)
    assert outside_attributes.count("&lt;i x=") == 2 * 32 + 1


def test_a_notebooks_html_needs_no_style_element():
    html = as_html(BLOCKS)
    assert "<style" not in html
    assert re.search(r'class="callout bad" style="[^"]*background-color: rgba', html)


def test_blocks_read_well_with_no_styles_at_all():
    html = without_styles(as_html(BLOCKS))
    assert "<div><span>✕</span> <strong>Unsafe</strong></div><div>Why</div><div>Compared</div>" in html
    assert "<ul><li>one<div>detail</div></li></ul><div>1 more item left out." in html
    assert "<pre>a\n b</pre>" in re.sub(r' (style|tabindex)="[^"]*"', "", as_html(BLOCKS))


def test_a_tables_formats_give_its_colours_and_numbers():
    html = as_html([TABLE])
    assert "<th>model</th><th>source</th><th>chance done</th>" in without_styles(html)
    assert f'background-color: {model_colour("haiku")}"></span>haiku' in html
    assert re.search(r"rgba\(68,119,170,0.25\)[^>]*>rule</td>", html)
    assert "<td>50%</td>" in without_styles(html)
    assert "swatch" not in as_html([TABLE._replace(formats={})])


def test_a_grid_says_in_words_what_is_broken_changed_or_empty():
    html = without_styles(as_html([GRID]))
    assert "<span>haiku</span> <span>low</span></div><div><span>✕ </span>cannot run · was <s>opus</s></div>" in html
    assert "<div>no model</div></div></td><td></td></tr>" in html


def test_each_provider_has_a_hue_of_its_own_and_its_models_are_shades_of_it():
    hues = hues_of(["azure/east", "azure/west", "house", "anthropic", "openai"])
    assert len(set(hues.values())) == 5
    assert hues["anthropic"] == hues_of(["claude"])["claude"]
    assert len({model_colour(model, hues["anthropic"]) for model in ("haiku", "sonnet-5", "opus-4.8")}) == 3
    assert model_colour("haiku") == model_colour("haiku", hues["anthropic"])


def test_only_a_chance_is_called_one():
    assert ">p value</th>" in as_html([Table(pd.DataFrame({"p_value": [1]}))])
