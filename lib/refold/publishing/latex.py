"""A page's Markdown tables as booktabs LaTeX that plain pdflatex compiles within the margins."""

import math
import re
import textwrap
import unicodedata
from dataclasses import dataclass, field
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

PACKAGES = r"\usepackage{array,booktabs,graphicx}"

_MARKDOWN = MarkdownIt("commonmark").enable("table")
_STYLES = {"strong_open": r"\textbf{", "em_open": r"\emph{", "strong_close": "}", "em_close": "}"}
_LAYOUT_TAG = re.compile(r"</?(small|span)\b")
_INTERVAL = re.compile(r"\d\s\[")
_BETWEEN_A_PAIR = re.compile(r"(?<=-)(?=-)|(?<=')(?=')")  # which TeX would print as one sign
_SYMBOLS = (
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {'"': r"\texttt{\char34}", "`": r"\textasciigrave{}", "ß": r"\ss{}", "ø": r"\o{}"}
    | {"\u00a0": "~", "–": "--", "—": "---", "…": r"\dots{}", "†": r"\dag{}"}
    | {"\u2018": "{`}", "\u2019": "{'}", "“": "{``}", "”": "{''}"}
    | {"−": "$-$", "×": r"$\times$", "±": r"$\pm$", "∞": r"$\infty$", "·": r"$\cdot$"}
    | {"≤": r"$\leq$", "≥": r"$\geq$", "≈": r"$\approx$", "→": r"$\to$", "µ": r"$\mu$"}
    | {"²": "$^2$", "³": "$^3$", "°": r"$^\circ$", "λ": r"$\lambda$"}
    | {x: f"$\\{unicodedata.name(x).split()[-1].lower()}$" for x in "αβγδεζηθικμνξπρστυφχψω"}
    | {x: f"$\\{unicodedata.name(x).split()[-1].title()}$" for x in "ΓΔΘΞΠΣΦΨΩ"}
)
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))

# Widths are counted in characters, of which a line of the article class holds about 80.
_LINE, _GAP, _EM_PER_CHARACTER = 80, 2, 0.52
_WIDEST_WORD = 30  # a longer one may break anywhere
_LONG_WORD = re.compile(rf"\S{{{_WIDEST_WORD + 1},}}")
_LINES_IN_A_FLOAT = 35  # a longer table continues in another


@dataclass(frozen=True)
class Cell:
    latex: str
    text: str  # without markup, and with a newline at each line break


@dataclass
class Table:
    rows: list[list[Cell]] = field(default_factory=list)  # the header first
    notes: list[str] = field(default_factory=list)  # the paragraphs beside it, as LaTeX


def escape(text: str) -> str:
    """Return LaTeX that prints `text`. A character that pdflatex lacks shows as its code point."""
    text = re.sub(r"[^\S\u00a0]+", " ", unicodedata.normalize("NFC", text))
    pieces = _BETWEEN_A_PAIR.split(text)
    return "{}".join(r"\allowbreak{}".join(map(_signs, _breakable(piece))) for piece in pieces)


def _breakable(text: str) -> list[str]:
    """Split the text inside each word that is too long for a column."""
    return _LONG_WORD.sub(lambda word: "\n".join(textwrap.wrap(word[0], 10)), text).split("\n")


def _signs(text: str) -> str:
    return "".join(map(_character, text))


def _character(character: str) -> str:
    decomposed = unicodedata.normalize("NFD", character)
    letter, mark = decomposed[0], decomposed[1:]
    if character in _SYMBOLS:
        return _SYMBOLS[character]
    if " " <= character <= "~":
        return character
    if letter.isascii() and letter.isalpha() and mark in _ACCENTS:
        return f"\\{_ACCENTS[mark]}{{{letter}}}"
    return f"(U+{ord(character):04X})"


def read_tables(markdown: str) -> list[Table]:
    """Return each table in the text, with the paragraphs above it and the small print below."""
    tables: list[Table] = []
    waiting: list[str] = []  # the paragraphs since the last table
    for previous, token in pairwise([Token("start", "", 0), *_MARKDOWN.parse(markdown)]):
        if token.type == "table_open":
            tables.append(Table(notes=waiting))
            waiting = []
        elif token.type == "tr_open":
            tables[-1].rows.append([])
        elif token.type == "inline" and previous.tag in ("th", "td"):
            tables[-1].rows[-1].append(_cell(token))
        elif token.type == "inline" and token.level == 1:  # not the quoted banner of a page
            is_footnote = tables and token.content.startswith("<small>")
            (tables[-1].notes if is_footnote else waiting).append(_cell(token).latex)
    if tables:
        tables[-1].notes += waiting
    return tables


def _cell(inline: Token) -> Cell:
    latex, text = "", ""
    for token in inline.children or []:
        if token.type == "html_inline" and token.content == "<br>":
            latex, text = latex + r"\newline{}", text + "\n"
        elif token.type in _STYLES:
            latex += _STYLES[token.type]
        elif not (token.type == "html_inline" and _LAYOUT_TAG.match(token.content)):
            words = " " if token.type == "softbreak" else token.content
            latex, text = latex + escape(words), text + words
    return Cell(latex, text)


def as_latex(table: Table, caption: str, label: str, reference: str) -> str:
    """Return the table as a file to `\\input`, with `label` under it. `\\ref` takes `reference`."""
    columns = [[cell.text for cell in column] for column in zip(*table.rows, strict=True)]
    widths = _widths(columns)
    layout = "".join(map(_column, columns, widths))
    has_intervals = any(_INTERVAL.search(text) for column in columns for text in column)
    notes = [*table.notes, escape("Brackets hold 95% intervals. " * has_intervals + label)]
    small_print = r"\par ".join(notes)
    header, *body = table.rows
    wraps = any(max(map(_n_lines, row, widths)) > 1 for row in body)
    between_rows = "\n\\addlinespace\n" if wraps else "\n"
    title = rf"\caption{{{escape(caption)}}}\label{{tab:{reference}}}"
    lines = [f"% Written by Refold. It needs {PACKAGES}"]
    for rows in _floats(body, widths):
        lines += [
            r"\begin{table}[htbp]",
            r"\centering",
            title,
            r"\small\setlength{\tabcolsep}{4pt}\smallskip",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{layout}}}",
            *[r"\toprule", _row(header), r"\midrule", between_rows.join(map(_row, rows))],
            *[r"\bottomrule", r"\end{tabular}}"],
            rf"\par\smallskip\raggedright\scriptsize {small_print}\par",
            r"\end{table}",
        ]
        title = rf"\tablename~\ref{{tab:{reference}}}, continued\par"
    return "\n".join([*lines, ""])


def _floats(rows: list[list[Cell]], widths: list[float]) -> list[list[list[Cell]]]:
    """Split the rows into groups that each fit on a page."""
    runs: list[list[list[Cell]]] = [[]]
    shrinkage = max(1, (sum(widths) + _GAP * len(widths)) / _LINE)
    n_lines = 0.0
    for row in rows:
        height = (max(map(_n_lines, row, widths)) + 0.5) / shrinkage  # with the space below it
        if runs[-1] and n_lines + height > _LINES_IN_A_FLOAT:
            runs.append([])
            n_lines = 0
        runs[-1].append(row)
        n_lines += height
    return runs


def _widths(columns: list[list[str]]) -> list[float]:
    """Give each column its longest word, and share out the rest of the line as a browser does."""
    least = [min(_longest(column, "[ \n]"), _WIDEST_WORD) for column in columns]
    wanted = [_longest(column, "\n") - n for column, n in zip(columns, least, strict=True)]
    spare = max(_LINE - sum(least) - _GAP * len(columns), sum(wanted) / 8)
    share = min(1, spare / max(sum(wanted), 1))
    return [n + share * more for n, more in zip(least, wanted, strict=True)]


def _longest(column: list[str], separator: str) -> int:
    return max(1, *(len(part) for text in column for part in re.split(separator, text)))


def _n_lines(cell: Cell, width: float) -> int:
    return sum(math.ceil(max(len(line), 1) / width) for line in cell.text.split("\n"))


def _column(column: list[str], width: float) -> str:
    """Return the column's type: left-aligned, and of a fixed width if its text must wrap."""
    if all(len(text) <= width and "\n" not in text for text in column):
        return "l"
    return rf">{{\raggedright\arraybackslash}}p{{{(width + 1) * _EM_PER_CHARACTER:.1f}em}}"


def _row(cells: list[Cell]) -> str:
    row = " & ".join(cell.latex for cell in cells)
    # The rule or line break before the row would take one of these signs for its own option.
    return "{}" * row.startswith(("[", "*", "(")) + row + r" \\"
