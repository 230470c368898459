"""What a loss table's names say about its orientation, and about which lines hold no losses.

A line is a row or a column. Files and frames follow the same rules.
"""

import re
from collections.abc import Collection, Hashable, Sequence

from refold.files import UserError
from refold.tables.names import match_names, name_key
from refold.tables.sheets import option

NAMES_HEADING = re.compile(r"((outcome|action)s?\W*)+", re.IGNORECASE)  # or "Action \ outcome"
OTHER_AXIS = {"outcomes": "actions", "actions": "outcomes"}

_MEANS_OUTCOME = re.compile(r"\b(outcomes?|actuals?|true|truth|observed)\b")
_MEANS_ACTION = re.compile(
    r"\bactions?\b|^(act|decision|choice|option|alternative|strateg(y|ie)|polic(y|ie))s?\b"
    r"|(?<=actual )decision"
)
_MEANS_PREDICTION = re.compile(r"\b(pred\b|predict|forecast|estimate|guess|classified)")
_ROW_NUMBERS = re.compile(
    r"no\.|nr\.?|#|№|s[rl]?\W*no\.?|index|level_0|unnamed: \d+"
    r"|((row|outcome|action)[ _])?id|(row|outcome|action)[ _](no\.?|number|#)"
)
_PRIOR_WORDS = {"prior", "priors", "probability", "probabilities", "prob", "probs"}
_WEIGHT_WORDS = {
    *("likelihood", "chance", "chances", "odds", "frequency", "frequencies", "freq", "prevalence"),
    *("weight", "weights", "proportion", "percent", "percentage", "pct", "base", "rate"),
}
_FILLER_WORDS = {"of", "in", "the", "each", "outcome", "class", "occurrence", "relative"}


def words_of(name: Hashable) -> str:
    """Return the name's words in lower case, so that "Prior_prob." becomes "prior prob"."""
    return " ".join(re.findall(r"[^\W_]+", str(name).casefold()))


def without_unit(name: Hashable) -> str:
    """Return the name's words, less any in brackets, so that "Total (EUR)" becomes "total"."""
    return words_of(re.sub(r"[(\[].*", "", str(name), flags=re.DOTALL))


def axis_meaning(name: Hashable) -> str | None:
    """Return "outcomes" or "actions" if an axis's name says that it holds those, and only those.

    A "predicted outcome" may be either: the action of a classifier, or tomorrow's weather.
    """
    words = words_of(name)
    is_outcome, is_action = bool(_MEANS_OUTCOME.search(words)), bool(_MEANS_ACTION.search(words))
    if is_outcome == is_action or (is_outcome and names_predictions(name)):
        return None
    return "outcomes" if is_outcome else "actions"


def names_predictions(name: Hashable) -> bool:
    return bool(_MEANS_PREDICTION.search(words_of(name)))


def names_row_numbers(name: Hashable) -> bool:
    return bool(_ROW_NUMBERS.fullmatch(name_key(str(name))))


def names_priors(name: Hashable) -> bool:
    """Tell whether the name says priors and nothing else, as "Prior probability (%)" does."""
    words = set(without_unit(name).split())
    return bool(words & _PRIOR_WORDS) and words <= _PRIOR_WORDS | _WEIGHT_WORDS | _FILLER_WORDS


def may_name_priors(name: Hashable) -> bool:
    """Tell whether the name suggests priors, as "Frequency" and "Probability of rain" do."""
    words = set(without_unit(name).split()) - _FILLER_WORDS
    is_weight = bool(words) and words <= _WEIGHT_WORDS and words not in ({"base"}, {"rate"})
    is_symbol = name_key(str(name)).startswith(("p(", "pr(")) or name == "%"
    return is_weight or is_symbol or bool(words & {"probability", "probabilities", "prob"})


def names_column(headings: Sequence[Hashable], holds_text: Sequence[bool]) -> int | None:
    """Find the column headed "outcome" or "action". An action may itself be called "action"."""
    for k, heading in enumerate(map(str, headings)):
        is_no_action = k == 0 or holds_text[k] or "outcome" in heading.lower()
        if NAMES_HEADING.fullmatch(heading) and is_no_action:
            return k
    return None


def row_number_columns(
    headings: Sequence[Hashable], names_column: int, declared: Collection[str]
) -> list[int]:
    """Find the columns left of the names that only number the rows, such as "No.".

    Any other column that the names separate from the losses is refused, unless it holds priors or
    is among those that the caller has `declared` by an option.
    """
    numbering, known = [], match_names(declared, headings)
    for k, heading in enumerate(headings[:names_column]):
        if k in known or names_priors(heading):
            continue
        if heading == "" or names_row_numbers(heading):
            numbering.append(k)
        elif names_column < len(headings) - 1:
            raise UserError(
                f"{heading!r:.60} stands left of the names, apart from the other columns. "
                f"{ignore_or_keep(heading)}"
            )
    return numbering


def ignore_or_keep(name: Hashable) -> str:
    """Return the end of a message that asks whether a line holds losses."""
    return (
        f"To leave it out, pass {option('ignore', name)}; if it holds losses, pass "
        f"{option('keep', name)}."
    )


def ask_for_rows(reason: str) -> UserError:
    """Return the error that asks whether a table's rows are outcomes or actions."""
    return UserError(
        f"{reason}. Put the heading 'outcome' or 'action' above their names, or pass "
        f"{option('rows', 'outcomes')} or --rows actions"
    )
