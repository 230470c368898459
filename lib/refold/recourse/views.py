"""Training views as tensors, and the checks on what a user hands in."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
import torch
from torch import Tensor

from refold.tables.names import tidy_name

Name = str | int | float
Setting = Name | tuple[Name, ...]
MOST_SETTINGS = 1_000


@dataclass(frozen=True)
class Views:
    inputs: Tensor  # (views, ...): uint8 or float32
    objects: Tensor  # (views,): numbered from 0, without gaps
    labels: Tensor  # (views,)
    settings: Tensor  # (views,): rows of `levels`
    levels: Tensor  # (settings, components): each setting's level of each component
    n_classes: int

    def __len__(self) -> int:
        return len(self.labels)


def as_inputs(views: Any, shape: tuple[int, ...] | None = None) -> Tensor:
    """Return the views as one tensor, each of `shape`. All types but uint8 become float32."""
    try:
        if isinstance(views, list | tuple):
            views = torch.stack([_tensor(view) for view in views])
        inputs = _tensor(views)
    except (TypeError, ValueError, RuntimeError) as error:
        raise ValueError(f"views must be one or more arrays of one shape: {error}") from None
    if inputs.ndim < 2 or not inputs.numel():
        raise ValueError(f"views must have the shape (views, ...), not {tuple(inputs.shape)}")
    if shape is not None and inputs.shape[1:] != shape:
        raise ValueError(
            f"a view must have the shape {shape}, as in training, not {tuple(inputs.shape[1:])}"
        )
    if inputs.dtype == torch.uint8:
        return inputs
    inputs = inputs.float()
    if not (finite := inputs.flatten(1).isfinite().all(dim=1)).all():
        raise ValueError(f"view {int(finite.byte().argmin())} holds a value that is not finite")
    return inputs


def _tensor(values: Any) -> Tensor:
    if isinstance(values, Tensor):
        return values.detach()
    return torch.from_numpy(np.require(values, requirements=["C", "W"]))


def as_names(values: Any, argument: str, count: int | None = None) -> list[Any]:
    """Return one name, or one tuple of names, for each view.

    Names that differ only in the form of an accent or a space all take the first form.
    """
    if hasattr(values, "itertuples"):
        values = list(values.itertuples(index=False, name=None))
    elif hasattr(values, "tolist"):
        values = values.tolist()
    if isinstance(values, str) or not isinstance(values, Sequence):
        raise ValueError(f"{argument} must be a list, not {values!r:.40}")
    if count is not None and len(values) != count:
        raise ValueError(f"there are {count} views, but {len(values)} entries in {argument}")
    spellings: dict[str, str] = {}
    return [_name(value, f"{argument}[{k}]", spellings) for k, value in enumerate(values)]


def stored_names(names: list[Any]) -> tuple[Any, ...]:
    """Return the classes or settings in a file's header, exactly as they were saved."""
    return tuple(as_names([name], "names")[0] for name in names)


def _name(value: Any, where: str, spellings: dict[str, str], nested: bool = False) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple) and value and not nested:
        return tuple(_name(part, where, spellings, nested=True) for part in value)
    if isinstance(value, str) and value.strip():
        return spellings.setdefault(tidy_name(value), str(value))
    if isinstance(value, int | float) and math.isfinite(value):
        return value
    raise ValueError(f"{where} must be text or a finite number, not {value!r:.40}")


def number_objects(objects: list[Any], labels: list[Any]) -> Tensor:
    first: dict[Any, int] = {}
    for k, name in enumerate(objects):
        if labels[j := first.setdefault(name, k)] != labels[k]:
            raise ValueError(
                f"object {name!r} has the label {labels[j]!r} in view {j} and {labels[k]!r} in "
                f"view {k}; all views of an object share its label"
            )
    return torch.tensor([first[name] for name in objects]).unique(return_inverse=True)[1]


def class_names(labels: list[Any], classes: object, n_outputs: int) -> tuple[Any, ...]:
    """Return the label of each of the classifier's outputs."""
    if classes is not None:
        names = as_names(classes, "classes")
    elif all(isinstance(label, str) for label in labels):
        names = sorted(set(labels))
    else:
        names = list(range(n_outputs))
    if len(set(names)) != n_outputs or len(names) != n_outputs:
        raise ValueError(
            f"the classifier has {n_outputs} outputs, but the classes are {names!r:.200}; pass "
            f"classes=[...] with one distinct label for each output, in order"
        )
    if unknown := set(labels) - set(names):
        raise ValueError(
            f"the label {min(unknown, key=repr)!r} is not among the classifier's {n_outputs} "
            f"classes, {names!r:.200}; pass classes=[...] to name its outputs"
        )
    return tuple(names)


def distinct_settings(settings: list[Setting], argument: str = "settings") -> tuple[Setting, ...]:
    """Return the distinct settings, sorted. Every setting must have the form of the first."""
    form = _form(settings[0])
    for k, setting in enumerate(settings):
        if _form(setting) != form:
            raise ValueError(
                f"{argument}[{k}] is {setting!r} and {argument}[0] is {settings[0]!r}; all need "
                f"the same components, each always text or always a number"
            )
    if len(distinct := set(settings)) > MOST_SETTINGS:
        raise ValueError(
            f"there are {len(distinct):,} distinct settings, and the limit is {MOST_SETTINGS:,}; "
            f"round each component to a few levels"
        )
    return tuple(sorted(distinct))


def known_settings(settings: list[Setting], all_settings: object) -> tuple[Setting, ...]:
    """Return `all_settings` in their own order, or if that is None, the distinct `settings`."""
    seen = distinct_settings(settings)
    if all_settings is None:
        return seen
    listed = as_names(all_settings, "all_settings")
    if missing := set(seen) - set(listed):
        raise ValueError(f"all_settings lacks {min(missing)!r}, which a view was taken under")
    if len(distinct_settings(listed, "all_settings")) < len(listed):
        raise ValueError("all_settings must list each setting once")
    return tuple(listed)


def _form(setting: Setting) -> Any:
    return tuple(map(_form, setting)) if isinstance(setting, tuple) else isinstance(setting, str)


def levels_of(settings: Sequence[Setting], known: Sequence[Setting]) -> Tensor:
    """Return each setting's level numbers, (settings, components). New combinations are valid."""
    numbers = [
        {level: k for k, level in enumerate(sorted(set(column)))}
        for column in zip(*map(_components, known), strict=True)
    ]
    numbers = [{_tidy(level): k for level, k in number.items()} | number for number in numbers]
    rows = []
    for setting in settings:
        try:
            pairs = zip(numbers, _components(setting), strict=True)
            rows.append([number[x if x in number else _tidy(x)] for number, x in pairs])
        except (KeyError, ValueError):
            raise ValueError(
                f"the setting {setting!r} is unknown; training had {list(known)!r:.300}"
            ) from None
    return torch.tensor(rows)


def _tidy(name: Name) -> Name:
    return tidy_name(name) if isinstance(name, str) else name


def _components(setting: Setting) -> tuple[Name, ...]:
    return setting if isinstance(setting, tuple) else (setting,)


def as_count(value: object, argument: str, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or value < least:
        raise ValueError(f"{argument} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def as_number(value: object, argument: str, most: float = math.inf) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= most:
        wanted = "at least 0" if math.isinf(most) else f"from 0 to {most:g}"
        raise ValueError(f"{argument} must be a number, {wanted}, not {value!r}")
    return float(value)
