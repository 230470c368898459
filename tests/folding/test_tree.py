import errno
import io
import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib import rc_context
from matplotlib.figure import Figure
from scipy.cluster import hierarchy

import oracles
import refold
from refold import FoldTree
from refold.folding.simplex import in_order_of_appearance

TABLE = pd.DataFrame(
    [[0.0, 0.0, 9.0, 20.0], [1.0, 1.0, 0.0, 15.0]],
    index=["stay", "go"],
    columns=["007", "NA", "$a^$", "storm"],
)


@pytest.fixture
def tree():
    return refold.fold(TABLE, "vertex")


def test_sets_losses_and_actions(tree):
    assert tree.sets(2) == [["007", "NA", "$a^$"], ["storm"]]
    assert tree.map_labels([[3, 0], [2, 2]], 2).tolist() == [[1, 0], [0, 0]]
    assert tree.map_probabilities([0.125, 0.125, 0.25, 0.5], 2).tolist() == [0.5, 0.5]
    assert tree.set_loss(2).tolist() == [[9, 20], [1, 15]]
    assert tree.set_loss(2, extension="sum").tolist() == [[9, 20], [2, 15]]
    assert tree.set_actions(2).tolist() == [1, 1]
    assert tree.set_actions(2, rule="vote").tolist() == [0, 1]
    assert tree.regret([1, 0, 0, 0], 2) == 1


@pytest.mark.parametrize("extension", ["max", "sum", "mean"])
def test_set_loss_matches_each_extension(extension):
    rng = np.random.default_rng(0)
    loss, weights = rng.normal(size=(3, 20)), rng.random(20)
    tree = refold.fold(loss, "vertex", n_sets=4, extension=extension, weights=weights)
    expected = oracles.extended(loss, tree.sets(), extension, weights)
    np.testing.assert_allclose(tree.set_loss(), expected)


def test_a_set_of_zero_weight_averages_evenly():
    tree = refold.fold([[0, 2, 50]], n_sets=2, extension="mean", weights=[0, 0, 1])
    np.testing.assert_allclose(tree.set_loss(), [[1, 50]])


@pytest.mark.parametrize("objective", ["vertex", "integral", "regret"])
def test_scipy_cuts_the_linkage_as_labels_does(objective):
    tree = refold.fold(
        np.tile(np.random.default_rng(0).random((3, 20)), 2), objective, samples=1000
    )
    assert (np.diff(tree.costs) < 0).any() and (tree.costs == 0).any()
    assert hierarchy.is_valid_linkage(tree.linkage) and hierarchy.is_monotonic(tree.linkage)
    for n_sets in range(1, 40):
        cut = hierarchy.fcluster(tree.linkage, n_sets, "maxclust")
        assert in_order_of_appearance(cut).tolist() == tree.labels(n_sets).tolist()


def test_a_folds_height_is_the_total_cost_so_far():
    assert refold.fold([[0, 1, 4, 10]], "vertex").linkage[:, 2].tolist() == [1, 4, 10]


def test_the_worst_case_action_has_the_least_worst_loss_and_not_the_least_worst_regret():
    tree = refold.fold([[0, 10], [5, 9]])
    assert tree.set_actions(rule="max").tolist() == [1] and tree.set_actions().tolist() == [0]


def test_a_partial_tree_says_what_it_cannot_do():
    tree = refold.fold(TABLE, "vertex", n_sets=3)
    with pytest.raises(ValueError, match="stops at 3 sets"):
        tree.labels(2)
    with pytest.raises(ValueError, match="folded to one set"):
        _ = tree.linkage
    with pytest.raises(ValueError, match="from 0 to 3, not -1"):
        tree.map_labels([-1])


@pytest.mark.parametrize("orientation", ["top", "bottom", "left", "right"])
def test_the_dendrogram_shows_a_fold_that_costs_nothing(orientation):
    tree = refold.fold([[0, 1, 0.5], [1, 0, 0.5]], "vertex")
    ax = tree.plot(Figure().subplots(), orientation=orientation)
    ends = ax.get_xlim() if orientation in ("left", "right") else ax.get_ylim()
    assert tree.costs[0] == 0 and min(ends) < -0.01 and max(ends) > tree.costs.sum()
    assert (ends[0] > ends[1]) == (orientation in ("bottom", "left"))


def test_the_dendrogram_shows_names_as_text(tree):
    ax = tree.plot(Figure().subplots())
    ax.figure.draw_without_rendering()
    shown = {label.get_text().replace("\\", "") for label in ax.get_xticklabels()}
    assert shown == set(TABLE.columns)


@pytest.mark.parametrize("font", ["path", "none"])
def test_no_name_breaks_the_dendrogram(font):
    names = ["a\0b", "\x1b[0m", "\ud800", "\uffff", "-->", "<b>&", "\\$x$", "", "a\nb", "x" * 10**5]
    ax = refold.fold(pd.DataFrame([range(10)], columns=pd.Index(names, object))).plot(
        Figure().subplots()
    )
    with rc_context({"svg.fonttype": font}):
        ax.figure.savefig(svg := io.BytesIO(), format="svg", bbox_inches="tight")
    assert ElementTree.fromstring(svg.getvalue()).tag.endswith("svg")
    shown = {label.get_text() for label in ax.get_xticklabels()}
    assert {"a\ufffdb", "<b>&", "a b", "x" * 59 + "…"} <= shown


@pytest.mark.parametrize("options", [{}, {"objective": "vertex", "n_sets": 4}, {"n_sets": 2}])
def test_saving_and_loading_keeps_everything(tmp_path, options):
    tree = refold.fold(TABLE, weights=[1, 2, 3, 4], **options)
    tree.save(tmp_path / "tree")
    assert [path.name for path in tmp_path.iterdir()] == ["tree"]
    np.testing.assert_equal(vars(FoldTree.load(tmp_path / "tree")), vars(tree))


def test_a_version_1_file_still_opens():
    tree = FoldTree.load(Path(__file__).with_name("tree_version_1.npz"))
    assert tree.sets() == [["drizzle", "rain"], ["sun"]]
    assert (tree.actions, tree.objective, tree.extension) == (("walk", "drive"), "vertex", "mean")
    assert tree.costs.tolist() == [1.0]
    assert tree.set_loss().tolist() == [[5.0, 0.0], [2.75, 1.0]]


def rewritten(path, **changes):
    with np.load(path) as archive:
        arrays = dict(archive)
    header = json.loads(arrays["header"].tobytes()) | changes.pop("header", {})
    np.savez(
        path, **arrays | changes | {"header": np.frombuffer(json.dumps(header).encode(), "u1")}
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"header": {"version": 2}}, "a later release"),
        ({"header": {"outcomes": ["one"]}}, "names 1 outcomes"),
        ({"folds": np.array([[0, 1], [0, 2], [0, 99]])}, "does not exist"),
        ({"folds": np.array([[0, 1], [1, 2], [0, 3]])}, "already folded"),
        ({"loss": np.array([[print]], dtype=object)}, "allow_pickle=False"),
    ],
)
def test_a_damaged_or_later_file_is_refused(tmp_path, tree, changes, message):
    tree.save(path := tmp_path / "tree.npz")
    rewritten(path, **changes)
    with pytest.raises(ValueError, match=message):
        FoldTree.load(path)


def damaged_copies(data):
    rng = np.random.default_rng(0)
    for at in sorted({*range(0, len(data), 7), *range(len(data) - 150, len(data))}):
        yield data[:at]
        yield data[:at] + bytes(len(data[at : at + 16])) + data[at + 16 :]
        yield data[:at] + bytes([data[at] ^ 1 << rng.integers(8)]) + data[at + 1 :]


@pytest.mark.slow
def test_damage_is_refused_unless_it_changes_nothing(tmp_path, tree):
    tree.save(path := tmp_path / "tree.npz")
    for data in damaged_copies(path.read_bytes()):
        path.write_bytes(data)
        try:
            loaded = FoldTree.load(path)
        except ValueError as error:
            assert "cannot be read as a fold tree" in str(error)
        else:  # such as a changed date in the archive's index
            np.testing.assert_equal(vars(loaded), vars(tree))


def test_damage_that_shrinks_a_large_array_is_refused(tmp_path):
    refold.fold(np.arange(6000.0).reshape(3, -1), "vertex").save(path := tmp_path / "tree.npz")
    path.write_bytes(path.read_bytes().replace(b"(3, 2000)", b"(1, 2000)"))
    with pytest.raises(ValueError, match="is damaged"):
        FoldTree.load(path)


def test_a_failed_save_keeps_the_earlier_file(tmp_path, tree, monkeypatch):
    def fill_the_disk(file, **arrays):
        file.write(b"PK")
        raise OSError(errno.ENOSPC, "No space left on device")

    tree.save(path := tmp_path / "tree.npz")
    earlier = path.read_bytes()
    monkeypatch.setattr(np, "savez", fill_the_disk)
    with pytest.raises(OSError, match=r"No space left.*tree\.npz"):
        tree.save(path)
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == earlier
