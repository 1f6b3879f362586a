"""Whatever a document holds, a Markdown parser reads it back as the same plain text."""

import re

from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from forecast_ledger.present.document import Code, Document, Paragraph, Section, Table
from forecast_ledger.present.markdown import markdown

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()<>&|~#$!-+=.:1a é\n", "    ", "```", "<b>", "&amp;", "http://", "1. ", "---"]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1).map("".join).filter(str.strip)


def laid_out(text):
    table = Table.of([{text: text, "b": text}])
    blocks = [Paragraph(text), Paragraph(text, "caveat"), table, Code(text)]
    return markdown(Document(text, [Section(text, blocks)]))


@given(TEXTS)
@example("![x](http://a.example/x.png) <script>alert(1)</script>")
@example("a\\|b | c")
@example("12) _a_ __b__ a_b_c")
def test_text_stays_text(text):
    tokens = PARSER.parse(laid_out(text))
    assert [token.type for token in tokens] == [token.type for token in PARSER.parse(laid_out("a"))]
    inline = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for children in inline for child in children} == {"text"}
    read = ["".join(child.content for child in children) for children in inline]
    line = re.sub("\n+", " ", text).strip()
    assert read == [*[line] * 5, "b", line, line]
    assert tokens[-1].content == text.removesuffix("\n") + "\n"


def test_nothing_reaches_a_terminal_or_becomes_a_link():
    text = laid_out("\x1b[2J\u202e www.a.example https://a.example")
    assert not re.search("[\x1b\u202e]", text)
    assert r"www\.a.example https\://a.example" in text
