"""`refold recourse`: fit a model on a table of photos, advise with it, evaluate it or export it."""

import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import torch
import typer

from refold import recourse
from refold.commands.options import STYLE, Device, Seed, as_messages, needs
from refold.commands.output import check_output, print_csv, print_text
from refold.commands.plots import check_plot, save_plot
from refold.files import UserError
from refold.messages import say
from refold.recourse import model_file
from refold.recourse.photos.api import DEFAULT_NETWORK
from refold.recourse.photos.backbone import feature_network
from refold.recourse.photos.images import PhotoStream
from refold.recourse.photos.paper import PAPER_NETWORK, fit_by_the_paper
from refold.tables.photos import read_photo_table

_SHARED_OPTIONS = {"network", "pretrained", "size", "seed", "device"}
_TRAINING_OPTIONS = {"epochs", "delta", "batch_size", "learning_rate"}
_OPTIONS_BY_METHOD = {
    "validated": {"cost", "combine", "recommend", "trigger", "plot"},
    "greedy": {"rounds", "budget", "margin", *_TRAINING_OPTIONS},
    "one_shot": {"rounds", "budget", "margin", *_TRAINING_OPTIONS},
    "full": _TRAINING_OPTIONS,
}
_BESIDE_THE_NETWORK = 2_000_000  # the bytes that a model file needs besides its network
_UNCHECKED = (
    "The paper's method measures nothing on held-out objects, and its retakes can lower accuracy.\n"
    "Check it with `refold recourse evaluate`."
)

command = typer.Typer(help="Ask for retakes of your own photos.", **STYLE)

Model = Annotated[Path, typer.Argument(help="A model from refold recourse fit, or fit_photos.")]
Labelled = Annotated[Path, typer.Argument(help="A table with file, object, label and setting.")]
Cost = Annotated[
    float | None,
    typer.Option(min=0, max=1, help="The least gain worth a retake, in place of the model's."),
]


def _validated(words: str, **limits: Any) -> Any:
    return typer.Option(help=words, rich_help_panel="With --method validated", **limits)


def _paper(words: str, **limits: Any) -> Any:
    return typer.Option(help=words, rich_help_panel="With the paper's methods", **limits)


@command.command("fit")
@needs("recourse")
def recourse_fit(
    table: Labelled,
    model: Annotated[Path, typer.Argument(help="Where to save the model.")],
    method: Annotated[
        str, typer.Option(help="validated, or the paper's greedy, one_shot or full.")
    ] = "validated",
    network: Annotated[
        str | None,
        typer.Option(help="A timm network's name or folder. The default is a ResNet-18."),
    ] = None,
    pretrained: Annotated[
        bool | None,
        typer.Option(help="Download its published weights. That is the default with validated."),
    ] = None,
    size: Annotated[
        int | None,
        typer.Option(
            min=16,
            help="The side of its input in pixels. The default is the network's own, or for the "
            "paper's methods 64 if the network allows.",
        ),
    ] = None,
    cost: Annotated[
        float | None,
        _validated("The least rise in accuracy worth a retake; 0.02 by default.", min=0, max=1),
    ] = None,
    combine: Annotated[str | None, _validated("add (the default), fuse or replace.")] = None,
    recommend: Annotated[
        str | None, _validated("complement (the default), constant or learnt.")
    ] = None,
    trigger: Annotated[str | None, _validated("margin (the default), confidence or value.")] = None,
    plot: Annotated[Path | None, _validated("Draw which settings are good in this file.")] = None,
    epochs: Annotated[int | None, _paper("Epochs on all images; 20 by default.", min=0)] = None,
    rounds: Annotated[int | None, _paper("More epochs, on a subset; 20 by default.", min=1)] = None,
    budget: Annotated[
        float | None,
        _paper("The share of training images to replace; 0.1 by default.", min=0, max=1),
    ] = None,
    margin: Annotated[
        float | None, _paper("How much lower a replacement's loss must be; 0 by default.", min=0)
    ] = None,
    delta: Annotated[
        float | None, _paper("0 teaches each class's best setting.", min=0, max=1)
    ] = None,
    batch_size: Annotated[
        int | None, _paper("Images in a step; 64 by default, and fewer above 224 px.", min=1)
    ] = None,
    learning_rate: Annotated[
        float | None, _paper("Adam's initial learning rate; 0.001 by default.", min=0)
    ] = None,
    seed: Seed = 0,
    device: Device = "auto",
) -> None:
    """Fit a classifier that says when, and how, to retake a photo."""
    options = {name: value for name, value in locals().items() if value is not None}
    del options["table"], options["model"], options["method"]
    _check_options(method, set(options))
    check_plot(options.pop("plot", None), [table, model])
    network = options.setdefault(
        "network", DEFAULT_NETWORK if method == "validated" else PAPER_NETWORK
    )
    with _as_messages():
        room = sum(x.nbytes for x in feature_network(network, False, None).state_dict().values())
        check_output(
            model, "a Refold model", model_file.is_model, [table], room + _BESIDE_THE_NETWORK
        )
        if method == "validated":
            warnings.filterwarnings("ignore", "Retakes did not help")  # the summary says it
            fitted = recourse.fit_photos(table, progress=True, **options)
        else:
            fitted = recourse.PhotoModel(
                fit_by_the_paper(table, method=method, progress=True, **options)
            )
        fitted.save(model)
    say(f"{fitted.validation or _UNCHECKED}\nSaved {model}.")
    if plot:
        save_plot(fitted.plot_settings(), plot)


@command.command("advise")
@needs("recourse")
def recourse_advise(
    model: Model,
    table: Annotated[Path, typer.Argument(help="A table with file and, if known, setting.")],
    share: Annotated[
        float, typer.Option(min=0, max=1, help="The largest share of the photos to retake.")
    ] = 1.0,
    by_object: Annotated[
        bool,
        typer.Option("--by-object", help="Advise once on all photos of each object."),
    ] = False,
    cost: Cost = None,
    device: Device = "auto",
) -> None:
    """Print each photo's prediction, and whether and how to retake it, as CSV."""
    with _as_messages():
        loaded = _loaded(model, cost, device)
        required = ("object",) * by_object + ("setting",) * (loaded.validation is None)
        listed = read_photo_table(table, required, () if "setting" in required else ("setting",))
        listed.numbered("setting", loaded.settings)  # so that an unknown one is placed by its row
        photos: Any = PhotoStream(listed.photos, listed.place, None)
        objects = listed.columns.get("object")
        advice = loaded.advise_all(photos, listed.columns["setting"], share=share, objects=objects)
    names = dict.fromkeys(objects) if objects else listed.columns["file"]
    print_csv(
        (
            "object" if by_object else "file",
            "prediction",
            "confidence",
            "retake",
            "setting",
            "gain",
        ),
        (
            (
                name,
                one.prediction,
                f"{one.confidence:.4f}",
                "yes" if one.retake else "no",
                "" if one.setting is None else one.setting,
                f"{one.gain:.4f}",
            )
            for name, one in zip(names, advice, strict=True)
        ),
    )
    say(f"Retake {sum(one.retake for one in advice):,} of {len(advice):,}.")
    for reason, count in Counter(one.reason for one in advice if one.reason).items():
        say(f"  {count:,} not retaken: {reason}")


@command.command("evaluate")
@needs("recourse,plot")
def recourse_evaluate(
    model: Model,
    table: Labelled,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
    plot: Annotated[
        Path | None, typer.Option(help="Draw the curves in this .png, .svg or .pdf file.")
    ] = None,
    hide_settings: Annotated[
        bool, typer.Option("--hide-settings", help="Do not tell the model a first photo's setting.")
    ] = False,
    cost: Cost = None,
    device: Device = "auto",
) -> None:
    """Measure accuracy against the share retaken, on objects that the model has not seen."""
    check_plot(plot, [model, table])
    with _as_messages():
        evaluation = _loaded(model, cost, device).evaluate(table, hide_settings=hide_settings)
    print_text(evaluation.to_json() if as_json else str(evaluation))
    if plot:
        from refold.recourse.photos.figures import evaluation_figure

        save_plot(evaluation_figure(evaluation), plot)


@command.command("export")
@needs("onnx")
def recourse_export(
    model: Model,
    onnx: Annotated[Path, typer.Argument(help="Where to save the ONNX file.")],
    cost: Cost = None,
) -> None:
    """Write a model of --method validated as one ONNX graph."""
    from refold.recourse.photos.export import is_export

    check_output(onnx, "an ONNX file of Refold's", is_export, [model], model.stat().st_size)
    with _as_messages():
        _loaded(model, cost, "cpu").export_onnx(onnx)
    say(f"Saved {onnx}.")


def _check_options(method: str, given: set[str]) -> None:
    if method not in _OPTIONS_BY_METHOD:
        raise UserError(f"--method must be validated, greedy, one_shot or full, not {method!r}")
    for name in sorted(given - _SHARED_OPTIONS - _OPTIONS_BY_METHOD[method]):
        owner = next(other for other, names in _OPTIONS_BY_METHOD.items() if name in names)
        raise UserError(
            f"--{name.replace('_', '-')} does not apply to --method {method}; leave it out, or "
            f"use --method {owner}"
        )


def _loaded(path: Path, cost: float | None, device: str) -> recourse.PhotoModel:
    model = recourse.load(path, device=device)
    if cost is not None:
        model.cost = cost
    return model


@contextmanager
def _as_messages() -> Iterator[None]:
    """Show errors and warnings as `as_messages` does, and explain a lack of memory too."""
    try:
        with as_messages():
            yield
    except (MemoryError, RuntimeError) as error:
        # On a CPU, torch reports a failed allocation as a plain RuntimeError.
        is_memory = isinstance(error, MemoryError | torch.OutOfMemoryError)
        if not is_memory and "allocate memory" not in str(error):
            raise
        raise UserError(
            "there is not enough memory; fit with a smaller --size, --network or --batch-size, "
            "or with --method validated, which holds only a few photos at a time"
        ) from None
