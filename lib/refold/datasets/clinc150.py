"""CLINC150 (Larson et al. 2019): short requests, their intents, and each intent's domain."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from refold.datasets.content import recorded_order, row_digest
from refold.files import UserError

SPLITS = ("train", "val", "test")


@dataclass(frozen=True)
class Requests:
    splits: dict[str, list[tuple[str, str]]]  # each request's text and intent
    domain_of: dict[str, str]  # by intent


def read(requests_file: Path, domains_file: Path) -> Requests:
    """Return the provider's three splits, in the order of the recorded trials.

    Its requests that belong to no intent are left out.
    """
    domain_of, rows = _domains(domains_file), _requests(requests_file)
    if unknown := [intent for _, _, intent in rows if intent not in domain_of]:
        raise UserError(f"{requests_file}: {domains_file.name} has no intent {unknown[0]!r:.60}")
    splits: dict[str, list[tuple[str, str]]] = {split: [] for split in SPLITS}
    for k in recorded_order("clinc150_requests", [row_digest(*row) for row in rows]):
        split, text, intent = rows[k]
        splits[split].append((text, intent))
    return Requests(splits, domain_of)


def requests_content(files: list[Path]) -> list[bytes]:
    return [row_digest(*row) for row in _requests(files[0])]


def domains_content(files: list[Path]) -> list[bytes]:
    return [row_digest(*row) for row in _domains(files[0]).items()]


def _domains(path: Path) -> dict[str, str]:
    """Return the domain of each intent."""
    domain_of: dict[str, str] = {}
    for domain, intents in _json_object(path).items():
        if not _is_list_of_text(intents):
            raise UserError(f"{path}: {domain!r} must be a list of intents")
        domain_of |= dict.fromkeys(intents, domain)
    return domain_of


def _requests(path: Path) -> list[tuple[str, str, str]]:
    """Return the split, text and intent of each request."""
    stored, rows = _json_object(path), []
    for split in SPLITS:
        if not isinstance(stored.get(split), list) or not stored[split]:
            raise UserError(f"{path} has no list of requests under {split!r}")
        for number, pair in enumerate(stored[split], 1):
            if not _is_list_of_text(pair) or len(pair) != 2:
                where = f"{path}, request {number} of {split!r}"
                raise UserError(f"{where}: it must be a text and an intent, not {pair!r:.60}")
            rows.append((split, pair[0], pair[1]))
    return rows


def _json_object(path: Path) -> dict[str, Any]:
    try:
        stored = json.loads(path.read_bytes())
    except ValueError as error:
        raise UserError(f"{path} is not a whole JSON file: {error}") from None
    if not isinstance(stored, dict):
        raise UserError(f"{path} must hold a JSON object, as the provider's file does")
    return stored


def _is_list_of_text(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)
