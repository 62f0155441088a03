"""A lesson as one web page that needs no network, no script and no font."""

import base64
import re
from functools import cache
from html import escape
from pathlib import Path

import nbformat
from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from ziamath.zmath import Latex

TEMPLATE = """
{% extends "lab/index.html.j2" %}
{% block html_head_js %}{% endblock %}
{% block html_head_js_mathjax %}{% endblock %}
{% block html_head_js_mermaidjs %}{% endblock %}
{% block data_png %}
{% set shown = output.metadata.get("image/png", {}) %}
<div class="jp-RenderedImage jp-OutputArea-output">
  <img src="data:image/png;base64,{{ output.data["image/png"] }}" width="{{ shown.width }}"
       alt="{{ shown.get("alt", "The figure that the code above draws") | e }}">
</div>
{% endblock %}
{% block html_head_css %}
<style>
  main { max-width: 960px; margin: auto; --jp-content-font-size1: 16px; }
  summary { cursor: pointer; }
  .jp-RenderedImage img { max-width: 100%; height: auto; }
  .jp-RenderedHTMLCommon img.formula { margin: 0; }
  .display { display: block; margin: 1em 0; text-align: center; }
</style>
{% endblock %}
"""


class OfflineRenderer(IPythonRenderer):
    """Formulas become pictures, and links to lessons become links to their pages."""

    def inline_math(self, body: str) -> str:
        return _formula(body, inline=True)

    def block_math(self, body: str) -> str:
        return f'<span class="display">{_formula(body, inline=False)}</span>'

    def link(self, text: str, url: str, title: str | None = None) -> str:
        return super().link(text, re.sub(r"^(\w+)\.ipynb", r"\1.html", url), title)


def page(lesson: Path) -> str:
    notebook = nbformat.read(lesson, as_version=4)
    notebook.metadata.title = notebook.cells[0].source.partition("\n")[0].lstrip("# ")
    html, _ = _exporter().from_notebook_node(notebook)
    return html


@cache
def _exporter() -> HTMLExporter:
    markdown = MarkdownWithMath(renderer=OfflineRenderer(escape=False))
    return HTMLExporter(
        raw_template=TEMPLATE,
        filters={"markdown2html": markdown.render},
        exclude_input_prompt=True,
        exclude_output_prompt=True,
    )


@cache
def _formula(latex: str, inline: bool) -> str:
    formula = Latex(" ".join(latex.split()), size=17.5, inline=inline)
    svg = base64.b64encode(formula.svg().encode()).decode()
    return (
        f'<img class="formula" alt="{escape(latex)}" src="data:image/svg+xml;base64,{svg}" '
        f'style="vertical-align: {formula.getyofst() - 1:.1f}px">'
    )
