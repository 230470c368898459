"""What a table's names say. A file, a frame and `FoldedClassifier` follow one rule."""

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier

import refold

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

LOSS = pd.DataFrame([[1, 6, 9], [2, 2, 3]], ["walk", "drive"], ["sun", "rain", "hail"])
BY_OUTCOME = LOSS.T.rename_axis("outcome")
BY_ACTION = LOSS.rename_axis("action")
PRIORS = [0.9, 0.06, 0.04]


@pytest.fixture(params=["file", "frame"])
def read(request, tmp_path):
    """Reads a frame, or the file that it saves."""

    def run(frame, **options):
        if request.param == "frame":
            return refold.read_loss(frame, **options)
        frame.to_csv(path := tmp_path / "loss.csv", index=frame.index.dtype != int)
        return refold.read_loss(path, **options)

    return run


def fitted(loss, y=("sun", "rain", "hail")):
    model = refold.FoldedClassifier(DummyClassifier(), loss, n_sets=1, cv=2, random_state=0)
    return model.fit(np.zeros((4 * len(y), 1)), list(y) * 4)


def assert_refused_everywhere(read, frame, message):
    for call in (read, refold.fold, fitted):
        with pytest.raises(ValueError, match=message):
            call(frame)


def assert_is_the_loss(table):
    assert (table.actions, table.outcomes) == (tuple(LOSS.index), tuple(LOSS.columns))
    assert table.loss.tolist() == LOSS.to_numpy().tolist()


def numbered(frame, heading):
    flat = frame.reset_index()
    flat.insert(0, heading, range(2, 2 + len(flat)))
    return flat


@pytest.mark.parametrize("heading", ["No.", "#", "ID", "Sr. No.", "index", "Unnamed: 0", "Row no"])
def test_row_numbers_left_of_the_names_are_no_action(read, heading):
    for frame in (numbered(BY_OUTCOME, heading), numbered(BY_ACTION, heading)):
        assert_is_the_loss(read(frame))
        assert fitted(frame).predict([[0]]).tolist() == ["drive"]


@pytest.mark.parametrize(
    ("frame", "name"),
    [
        (numbered(BY_OUTCOME, "Nummer"), "Nummer"),
        (numbered(BY_OUTCOME, "No"), "No"),
        (BY_OUTCOME.assign(ID=[3, 0, 1]), "ID"),
    ],
)
def test_a_column_that_may_number_the_rows_is_asked_about(read, frame, name):
    assert_refused_everywhere(read, frame, f"--ignore {name} .*--keep {name} ")
    assert_is_the_loss(read(frame, ignore=name))
    assert name in read(frame, keep=name).actions


@pytest.mark.parametrize(
    "name", ["No", "Prior approval", "check ID", "total recall", "base", "max"]
)
def test_ordinary_actions_stay_actions(read, name):
    frame = BY_OUTCOME.rename(columns={"walk": name})
    assert read(frame).actions == refold.fold(frame).actions == (name, "drive")


@pytest.mark.parametrize(
    ("name", "scale"),
    [
        ("Probability (%)", 100),
        ("Probability %", 100),
        ("Prior [%]", 100),
        ("Prior probability", 1),
        ("prior_prob", 7),
        ("Prob.", 1),
        ("Probability of outcome", 1),
        ("Prior", 1),
    ],
)
def test_priors_are_read_as_their_name_says(read, name, scale):
    frame = BY_OUTCOME.assign(**{name: np.multiply(PRIORS, scale)})
    for layout in (frame, frame.T.rename_axis("action")):
        assert_is_the_loss(table := read(layout))
        assert table.priors == pytest.approx(PRIORS)
        assert refold.fold(layout).set_actions().tolist() == [0]  # under equal priors it is 1
        assert fitted(layout).actions_.tolist() == ["walk", "drive"]


@pytest.mark.parametrize("name", ["Frequency", "Likelihood (%)", "Probability in May", "P(z)", "%"])
def test_a_name_that_only_suggests_priors_is_asked_about(read, name):
    frame = BY_OUTCOME.assign(**{name: PRIORS})
    assert_refused_everywhere(read, frame, "may be an action, or may weigh the outcomes")
    assert read(frame, priors=name).priors == pytest.approx(PRIORS)
    assert read(frame.assign(**{name: [0, 9, 9]}), keep=name).actions[-1] == name


@pytest.mark.parametrize("losses", [[0, 6, 9], [0, 0, 1]])
def test_an_action_named_prior_is_never_dropped_in_silence(read, losses):
    frame = (
        BY_OUTCOME.assign(walk=losses).rename(columns={"walk": "Prior"}).assign(stay=[5, 1, 0.5])
    )
    assert_refused_everywhere(read, frame.T.rename_axis("action"), "'Prior' may be an action")
    with pytest.raises(ValueError, match="'Prior' may be an action"):
        refold.fold(frame.T.rename_axis(columns=None))
    for call in (read, refold.fold, fitted):  # a column of counts is the usual way to give priors
        with pytest.warns(UserWarning, match="'Prior' may be an action.*read as the priors"):
            call(frame)
    assert fitted(read(frame, keep="Prior")).actions_.tolist() == ["Prior", "drive", "stay"]
    both = frame.assign(probability=PRIORS)
    assert_refused_everywhere(read, both, "'Prior' may be an action")
    assert read(both, priors="probability").actions == ("Prior", "drive", "stay")


def test_a_class_may_have_any_name():
    classes = ["Prior", "Probability", "ID", "Expected loss", "average"]
    frame = pd.DataFrame(1 - np.eye(5), classes, classes)
    assert refold.fold(frame).actions == tuple(classes)
    assert fitted(frame, classes).actions_.tolist() == classes


@pytest.mark.parametrize(
    "name", ["Expected loss", "Expected cost (EUR)", "Max regret", "EMV", "Average", "Worst case"]
)
def test_a_summary_is_asked_about(read, name):
    frame = BY_OUTCOME.assign(probability=PRIORS).astype(float)
    frame.loc[name] = [1.62, 2.04, 1]
    for table in (frame, frame.T.rename_axis("action"), BY_OUTCOME.assign(**{name: [1, 2, 7]})):
        assert_refused_everywhere(read, table, "is named like a summary.*--ignore")
        assert_is_the_loss(read(table, ignore=name))
    assert read(frame, ignore=name).priors == pytest.approx(PRIORS)
    assert read(frame, keep=name).outcomes[-1] == name


def test_a_total_is_refused_in_a_frame_too(read):
    frame = BY_OUTCOME.copy()
    frame.loc["Total for May"] = frame.sum()
    assert_refused_everywhere(read, frame, "adds up the other outcomes")


CLASSES = pd.DataFrame([[0, 9], [1, 0]], ["well", "ill"], ["well", "ill"])  # a miss costs 9


@pytest.mark.parametrize(
    ("predicted", "actual"),
    [
        ("Predicted outcome", "Actual"),
        ("Predicted outcome", "Actual outcome"),
        ("Prediction", "outcome"),
        ("y_pred", "y_true"),
        ("Chosen action", "True action"),
        (None, "Ground truth"),
    ],
)
def test_axes_named_predicted_and_actual(predicted, actual):
    frame = CLASSES.rename_axis(index=predicted, columns=actual)
    for loss in (frame, frame.T):
        assert refold.fold(loss).loss.tolist() == CLASSES.to_numpy().tolist()
        assert fitted(loss, ["well", "well", "ill"]).predict([[0]]).tolist() == ["ill"]


@pytest.mark.parametrize(
    "name", ["Predicted outcome", "Actual \\ Predicted", "action/outcome", "x"]
)
def test_a_layout_in_doubt_is_asked_about(read, name):
    assert_refused_everywhere(read, LOSS.rename_axis(name), "--rows outcomes.*--rows actions")
    assert_is_the_loss(read(LOSS.rename_axis(name), rows="actions"))
    assert_is_the_loss(read(LOSS.T.rename_axis(name), rows="outcomes"))


@pytest.mark.parametrize(
    "frame", [CLASSES.T.rename_axis(columns="Predicted"), LOSS.T.assign(prior=PRIORS)]
)
def test_unnamed_rows_are_not_taken_for_actions_against_the_columns_names(read, frame):
    assert_refused_everywhere(read, frame, "--rows outcomes")


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (BY_OUTCOME.replace(6, np.nan), {}, "row ('rain'|3), column .*'walk'"),
        (BY_ACTION.replace(6, np.inf), {}, "'rain'.*inf'? is not a finite number"),
        (BY_OUTCOME.rename({"hail": "sun"}), {}, "'sun' is a duplicate"),
        (BY_OUTCOME.rename({"hail": None}), {}, "has no name"),
        (BY_OUTCOME.iloc[:0], {}, "outcome"),
        (BY_OUTCOME, {"max_outcomes": 2}, "over 2 outcomes"),
        (BY_ACTION, {"max_outcomes": 2}, "over 2 outcomes"),
    ],
)
def test_a_frame_is_refused_as_its_file_is(read, frame, options, message):
    with pytest.raises(ValueError, match=message):
        read(frame, **options)


def test_only_outcomes_that_are_read_count_toward_the_limit(read):
    frame = BY_OUTCOME.assign(note=np.nan, probability=PRIORS)
    for table in (frame, frame.T.rename_axis("action")):
        assert_is_the_loss(read(table, ignore="note", max_outcomes=3))
