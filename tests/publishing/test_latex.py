"""Markdown tables as LaTeX. The known answers need no TeX, and one test compiles where it can."""

import re
import shutil
import subprocess

import pytest

from refold.publishing import latex
from refold.reporting.tables import markdown_table
from refold.reporting.text import code


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("my_rule 5% & #1 $x$", r"my\_rule 5\% \& \#1 \$x\$"),
        (r"\input{secret}", r"\textbackslash{}input\{secret\}"),
        ("^^5c~", r"\textasciicircum{}\textasciicircum{}5c\textasciitilde{}"),
        ("<a|b>", r"\textless{}a\textbar{}b\textgreater{}"),
        ("--fresh ''", "-{}-fresh '{}'"),
        ('!`"', r"!\textasciigrave{}\texttt{\char34}"),
        ("one\n\n%two\r\tthree", r"one \%two three"),
        ("−0.5\u00a0[−∞,\u00a01.0]", r"$-$0.5~[$-$$\infty$,~1.0]"),
        ("règle re\u0300gle δ Φ λ", r"r\`{e}gle r\`{e}gle $\delta$ $\Phi$ $\lambda$"),
        ("规\x00", "(U+89C4)(U+0000)"),
        ("a" * 31, r"\allowbreak{}".join(["a" * 10] * 3 + ["a"])),
    ],
)
def test_text_stays_text(text, expected):
    assert latex.escape(text) == expected


def typeset(header, rows, label="Reduced scale."):
    (table,) = latex.read_tables(markdown_table(header, rows))
    return latex.as_latex(table, "A caption", label, "toy-table-1")


def test_a_table_has_its_rules_its_intervals_and_its_label():
    rows = [["my_rule (yours)", "**1.5**\u00a0[1.0,\u00a02.0]"], ["[a|b]", "–"]]
    written = typeset(["Method", "Gain (%)"], rows, "Simulated, 5% of it.")
    assert (
        "\\begin{tabular}{ll}\n\\toprule\nMethod & Gain (\\%) \\\\\n\\midrule\n"
        "my\\_rule (yours) & \\textbf{1.5}~[1.0,~2.0] \\\\\n"
        "{}[a\\textbar{}b] & -- \\\\\n\\bottomrule\n"
    ) in written
    assert r"Brackets hold 95\% intervals. Simulated, 5\% of it." in written
    assert r"\caption{A caption}\label{tab:toy-table-1}" in written


def test_a_pages_markup_goes_and_a_users_stays():
    verdict = '[<span class="verdict holds">holds</span>](one.ipynb#a)†<br><small>why</small>'
    markdown = markdown_table(["A", "B", "C"], [[verdict, code("*a* `b` <i>"), "<b>x"]])
    parts = [
        "> A banner.",
        "Above.",
        markdown,
        "<small>Below.</small>",
        "**Next**",
        markdown,
        "Last.",
    ]
    first, second = latex.read_tables("\n\n".join(parts))
    assert [cell.text for cell in first.rows[1]] == ["holds†\nwhy", "*a* `b` <i>", "<b>x"]
    assert first.rows[1][0].latex == r"holds\dag{}\newline{}why"
    assert (first.notes, second.notes) == (["Above.", "Below."], [r"\textbf{Next}", "Last."])


def test_a_long_table_continues_with_its_header_and_its_label():
    written = typeset(["Name"], [[f"row {k}"] for k in range(80)])
    assert re.findall(r"row (\d+)", written) == list(map(str, range(80)))
    counts = map(written.count, [r"\begin{table}", "Name", "Reduced scale.", r"\caption"])
    assert list(counts) == [4, 4, 4, 1]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_hard_tables_compile_within_the_page(tmp_path):
    signs = " ".join([*map(chr, range(33, 127)), *latex._SYMBOLS, "é ç ñ 规 \\end{table} ^^M"])
    interval = "−10.123\u00a0[−11.000,\u00a0−9.000]"
    tables = [
        typeset(["*", "[b]"], [["*", code(signs)], ["[1pt]", "x" * 200]], signs),
        typeset(["A wide table"] * 12, [[interval] * 12] * 3),
        typeset(["Claim", *"ABCDE"], [["A sentence of some length. " * 5, *[interval] * 5]] * 60),
    ]
    body = "\\clearpage\n".join(tables)
    document = f"\\documentclass{{article}}{latex.PACKAGES}\\begin{{document}}\n{body}"
    (tmp_path / "paper.tex").write_text(document + "\\end{document}", encoding="ascii")
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout
    assert "Overfull" not in run.stdout and "too large" not in run.stdout
