"""The API page is complete, and the package's names lead to it."""

import pytest
from bs4 import BeautifulSoup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer
from site_helpers import read

import bayescourse as bc
from book._site import api

ANCHORS = api.anchors_of(
    (
        ("bayescourse.sample", "function"),
        ("bayescourse.leave_one_out", "function"),
        ("bayescourse.datasets.bcg", "function"),
        ("bayescourse.Fit", "class"),
        ("bayescourse.trials.posterior.Posterior", "class"),
        ("bayescourse.trials.posterior.Posterior.odds_ratio", "method"),
    )
)


def links(text="", code=""):
    cell = f'<div class="cell_input">{highlight(code, PythonLexer(), HtmlFormatter())}'
    body = BeautifulSoup(f"<p><code>{text}</code></p>{cell}</div>", "html.parser")
    before = body.text
    api.link_names(body, ANCHORS, "api.html")
    assert body.text == before
    return [a["href"].removeprefix("api.html#bayescourse.") for a in body("a")]


@pytest.mark.parametrize(
    "name, wanted",
    [
        ("bc.sample", ["sample"]),
        ("bc.datasets.bcg()", ["datasets.bcg"]),
        ("fit.mu", ["Fit"]),
        ("fit.odds_ratio(0.9)", ["trials.posterior.Posterior.odds_ratio"]),
        ("pm.sample()", []),
        ("sample", []),
        ("fit.nothing", []),
    ],
)
def test_names_are_linked_in_text_and_in_cells(name, wanted):
    assert links(text=name) == links(code=name) == wanted


def test_a_chapters_own_function_is_not_taken_for_the_packages():
    assert links("leave_one_out") == ["leave_one_out"]
    assert links("leave_one_out", "def leave_one_out(\n    trials,\n): ...") == []


@pytest.mark.parametrize("name", sorted(set(bc.__all__) - {"datasets"}))
def test_every_public_name_is_listed_with_its_fields(api_page, name):
    entry = api_page.find(id=f"bayescourse.{name}")
    assert entry, f"add {name} to api.md"
    lists = entry.find_next_sibling("dd").select(
        ":scope > .field-list :is(strong, code)"
    )
    listed = {word for item in lists for word in item.text.split(", ")}
    assert set(api.fields(getattr(bc, name))) <= listed


def test_no_description_is_taken_for_a_type(api_page):
    """Napoleon does that to whatever comes before a colon in a property's summary."""
    fields = [name.text for name in api_page.select(".property .field-list dt")]
    assert api_page.select(".property") and "Type:" not in fields


@pytest.fixture(scope="module")
def api_page(site):
    return read(site / f"{api.PAGE}.html")
