"""Text for people, kept apart from its language until it is shown."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

LANGUAGES = ("en", "zh-Hans", "zh-Hant")

# English text to its translation. English itself is the empty catalogue.
Catalog = Mapping[str, str]


@dataclass(frozen=True)
class Message:
    """English text with `%(name)s` placeholders, and the values that fill them."""

    text: str
    values: dict[str, str | Message] = field(default_factory=dict)

    def __str__(self) -> str:
        return self.render({})

    def render(self, catalog: Catalog) -> str:
        text = catalog.get(self.text, self.text)
        values = {k: v if isinstance(v, str) else v.render(catalog) for k, v in self.values.items()}
        return text % values if values else text


def say(text: str, /, **values: object) -> Message:
    """A message that can be translated. `text` must be a literal, so that Babel finds it."""
    return Message(text, {k: v if isinstance(v, Message) else printable(str(v)) for k, v in values.items()})


def printable(text: str) -> str:
    """`text` without what no file or terminal should be given: control codes and lone surrogates."""
    if text.replace("\n", "").isprintable():
        return text
    joiners = "\u200c\u200d"  # Persian and Indic names are spelled with them.
    return "".join(c if c.isprintable() or c.isspace() or c in joiners else "\ufffd" for c in text)
