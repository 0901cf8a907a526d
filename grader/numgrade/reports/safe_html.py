"""Markdown, mathematics, code and a student's own HTML, as HTML that runs nothing and loads nothing.

The results are cached, since a whole class hands back the same statement. Libraries are imported on first use.
"""

import html
import keyword
import re
import secrets
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from urllib.parse import unquote
from xml.etree.ElementTree import tostring

from markupsafe import Markup, escape

from numgrade.model.messages import printable

LONGEST = 20_000  # Characters of a text, not counting its pictures. Parsers take quadratic time on some.
PICTURE = re.compile(r"data:image/(?:png|jpeg|gif|webp|svg\+xml);base64,[A-Za-z0-9+/=]*+")

_HTML_TAGS = """a abbr b blockquote br caption center code dd del div dl dt em h4 h5 h6 hr i img kbd li ol
    p pre s small span strong sub sup table tbody td tfoot th thead tr u ul"""
_MATH_TAGS = """math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub msubsup msup
    mtable mtd mtext mtr munder munderover"""
_MATH_ATTRIBUTES = (
    "accent columnalign display displaystyle fence form linethickness mathvariant movablelimits stretchy"
)
# No class, id or style: with those, a student's words could pass for a marker's.
_ATTRIBUTES = {
    "a": {"href"},
    "img": {"src", "alt", "width"},
    "ol": {"start"},
    **{tag: {"colspan", "rowspan"} for tag in ("td", "th")},
    **{tag: set(_MATH_ATTRIBUTES.split()) for tag in _MATH_TAGS.split()},
    "mspace": {"width"},
}
# As in Jupyter, formulas are taken out before Markdown can read their _ and * as emphasis. Code has none.
_FORMULA = re.compile(
    r"(?P<code>(?P<ticks>`++).+?(?P=ticks)|\\\$)"
    r"|\$\$(?P<block>.+?)\$\$|\\\\\[(?P<brackets>.+?)\\\\\]"
    r"|(?P<environment>\\begin\{(?P<name>[a-z]+\*?)\}.*?\\end\{(?P=name)\})"
    r"|\$(?P<inline>(?:[^$\n]|\n(?!\n))++)\$|\\\\\((?P<parentheses>.+?)\\\\\)",
    re.S,
)
_ATTACHMENT = re.compile(r"(?<=[(\"'])attachment:((?:[^()\"'\n]|\(\d+\))++)")
_KEY = f"held{secrets.token_hex(6)}x"  # Stands for a picture or a formula while Markdown is read.
_HELD = re.compile(rf"{_KEY}([0-9]+)x")
# Pygments would take a tenth of the time that grading a notebook does.
_TOKEN = re.compile(
    r"(?P<comment>#.*)"
    r"""|(?P<string>(?P<long>'{3}|"{3})(?s:.*?)(?:(?P=long)|\Z)|(?P<short>['"])(?:\\.|(?!(?P=short)).)*+(?P=short)?)"""
    rf"|\b(?P<keyword>{'|'.join(keyword.kwlist)})\b"
)


def markdown_html(text: str, attachments: Mapping[str, str] = {}) -> Markup:
    """`attachments` are the pictures that were pasted into the cell, each as a data address by its name."""
    if attachments:
        text = _ATTACHMENT.sub(lambda found: attachments.get(unquote(found[1]), found[0]), text)
    return _markdown_html(text) if len(text) <= LONGEST else _markdown_html.__wrapped__(text)


def clean_html(text: str) -> Markup:
    import nh3

    return Markup(
        nh3.clean(
            re.sub(r"(?i)(?:(?<=<h)|(?<=</h))[1-3]", "4", text),  # The page has the higher headings.
            tags={*_HTML_TAGS.split(), *_MATH_TAGS.split()},
            attributes=_ATTRIBUTES,
            attribute_filter=_address,
            url_schemes={"http", "https", "data"},
        )
    )


@lru_cache(maxsize=256)
def code_html(code: str, marked: tuple[int, ...] = ()) -> Markup:
    """An element for each line, with its number. The `marked` lines stand out."""
    code = printable(shortened(code, 10 * LONGEST))
    pieces, at = [], 0
    for token in _TOKEN.finditer(code):
        spans = (f'<i class="{token.lastgroup}">{html.escape(line)}</i>' for line in token[0].split("\n"))
        pieces += [html.escape(code[at : token.start()]), "\n".join(spans)]
        at = token.end()
    lines = "".join([*pieces, html.escape(code[at:])]).rstrip().split("\n")
    tags = ["mark" if number in marked else "span" for number in range(1, len(lines) + 1)]
    return Markup(
        "".join(f'<{t} data-line="{n}">{line}</{t}>' for n, (t, line) in enumerate(zip(tags, lines), 1))
    )


def shortened(text: str, longest: int = LONGEST) -> str:
    return text if len(text) <= longest else f"{text[: longest // 2]}\n[…]\n{text[-longest // 2 :]}"


@lru_cache(maxsize=256)
def _markdown_html(text: str) -> Markup:
    held: list[str] = []

    def hold(content: str) -> str:
        held.append(content)
        return f"{_KEY}{len(held) - 1}x"

    def hold_formula(found: re.Match[str]) -> str:
        inline = found["inline"] or found["parentheses"]
        latex = inline or found["block"] or found["brackets"] or found["environment"]
        return hold(_math(latex, "inline" if inline else "block") or escape(found[0])) if latex else found[0]

    text = PICTURE.sub(lambda found: hold(found[0]), text)
    text = _FORMULA.sub(hold_formula, printable(shortened(text)))
    try:
        page = str(_markdown()(text))
    except RecursionError:
        page = html.escape(text)
    return clean_html(_HELD.sub(lambda found: held[int(found[1])], page))


@cache
def _markdown() -> Callable[[str], object]:
    import mistune

    return mistune.create_markdown(escape=False, plugins=["strikethrough", "table"])


def _math(latex: str, display: str) -> str:
    """As MathML, which browsers show by themselves. Empty if it cannot be read."""
    from latex2mathml.converter import convert_to_element

    if re.search(r"\\(?:(?:re)?new|def|Declare)", latex):  # A few macros can expand without end.
        return ""
    try:
        math = convert_to_element(
            re.sub(r"\{(?:aligned|eqnarray\*?|gather\*?)\}", "{align*}", latex), display=display
        )
        for element in math.iter():
            element.text = html.unescape(element.text or "")  # The library leaves some escaped, and some not.
        return tostring(math, encoding="unicode")
    except Exception:  # It raises many kinds.
        return ""


def _address(tag: str, attribute: str, value: str) -> str | None:
    """A picture must lie within the page, and a link must lead to the web."""
    if attribute == "src":
        return value if PICTURE.fullmatch(value) else None
    return None if attribute == "href" and not re.match("https?://", value) else value
