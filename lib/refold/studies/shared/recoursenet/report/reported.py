"""The figures of Nagalapatti et al. (2022), in per cent."""

Curves = dict[str, dict[str, tuple[float, ...]]]  # by data set and method

FRACTIONS = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)

# The classifier table: the mean of five seeds, whose standard deviation is from 0.5 to 1.4.
TABLE = {
    "large": {"full": 71.93, "one_shot": 72.63, "greedy": 77.14},
    "small": {"full": 62.97, "one_shot": 65.55, "greedy": 74.13},
    "speech": {"full": 51.85, "one_shot": 54.66, "greedy": 65.76},
    "skin": {"full": 56.42, "one_shot": 60.89, "greedy": 68.62},
}

# The number of training views. The code's baseline takes them in batches of 32, for 30 epochs in
# the one log that it includes.
TRAINING_VIEWS = {"large": 10_000, "small": 5_000, "speech": 10_000, "skin": 5_600}
BATCH_SIZE, EPOCHS = 32, 30

# Accuracy at FRACTIONS. The curves in EXACT are the authors' own numbers, from their code release.
# The others are model-read from the paper's plots, to about half a point.
TRIGGERS: Curves = {
    "large": {
        "recoursenet": (68.0, 74.3, 77.3, 78.3, 78.3, 77.3),
        "random_greedy": (68, 69.5, 71.5, 73.5, 75.5, 77.5),
        "score": (59.1, 66.0, 69.7, 72.5, 73.4, 72.9),
        "automation": (59.1, 65.2, 69.1, 71.4, 72.3, 72.9),
        "random": (59, 62, 65, 68, 70.5, 73),
    },
    "small": {
        "recoursenet": (60.0, 66.2, 70.4, 73.0, 74.2, 74.4),
        "random_greedy": (60, 63, 65.5, 68.5, 71.5, 74.5),
        "score": (48.2, 54.3, 59.1, 61.8, 62.9, 62.7),
        "automation": (48.2, 55.6, 59.9, 62.0, 62.8, 62.7),
        "random": (48, 50.5, 54, 57.5, 60, 62.5),
    },
    "speech": {
        "recoursenet": (34.5, 43, 50.5, 56, 62, 65.5),
        "random_greedy": (34.5, 41, 46.5, 53, 59.5, 65.5),
        "score": (27, 34.5, 40, 45, 49, 51.5),
        "automation": (27, 34.5, 39, 43.5, 48, 51.5),
        "random": (27, 32.5, 37.5, 43, 47.5, 51.5),
    },
    "skin": {
        "recoursenet": (56, 61, 65.5, 67.5, 69.5, 70),
        "random_greedy": (56, 59, 61.5, 64.5, 67.5, 70),
        "score": (49, 51, 52.5, 54.5, 56.5, 57),
        "automation": (49, 50.5, 52.5, 54, 55.5, 57),
        "random": (49, 50.5, 52.5, 54, 55.5, 57),
    },
    "synthetic": {
        "recoursenet": (76.7, 86.1, 95.0, 100, 100, 100),
        "score": (73.0, 84.6, 95.5, 100, 100, 100),
        "automation": (73.0, 76.6, 82.1, 89.6, 97.5, 100),
    },
}
RECOMMENDERS: Curves = {
    "large": {
        "recoursenet": (68, 75, 79, 79.5, 80, 78.5),
        "constant": (68.0, 74.2, 77.4, 78.3, 77.9, 75.1),
        "siblings_only": (68, 74, 76, 76.5, 76.5, 74.5),
        "only_phi": (68, 73.5, 75.5, 76, 75.5, 72),
        "irm": (61, 64.5, 67, 68.5, 69, 68.5),
    },
    "small": {
        "recoursenet": (60, 67, 71.5, 74.5, 76, 76.5),
        "constant": (60.0, 66.3, 70.6, 72.6, 73.3, 70.5),
        "siblings_only": (60, 60, 60, 60, 60, 60),
        "only_phi": (60, 67, 71, 73, 73.5, 70),
        "irm": (50.5, 53.5, 57, 59.5, 60, 59.5),
    },
    "speech": {
        "recoursenet": (34.5, 43.5, 51, 56.5, 62, 66),
        "constant": (34.5, 41, 46.5, 51, 55, 57.5),
        "siblings_only": (34.5, 41, 47.5, 51.5, 55.5, 57.5),
        "only_phi": (34.5, 42, 47.5, 52, 56.5, 59.5),
        "irm": (32, 35, 38.5, 41.5, 43, 41.5),
    },
    "skin": {
        "recoursenet": (56, 61.5, 66.5, 69, 71, 71),
        "constant": (56, 59, 61, 62, 63, 63),
        "siblings_only": (56, 60, 62.5, 64.5, 65.5, 67),
        "only_phi": (56, 59.5, 62, 63, 63.5, 61.5),
        "irm": (51, 52, 52.5, 53, 54.5, 55),
    },
    "synthetic": {
        "recoursenet": (76.7, 86.1, 95.0, 100, 100, 100),
        "constant": (76.7, 87.0, 94.6, 97.4, 98.9, 96.6),
        "siblings_only": (76.7, 86.3, 95.2, 100, 100, 96.6),
        "only_phi": (76.7, 80.6, 84.0, 82.4, 76.7, 66.8),
    },
}

# Figure 7a, model-read: the joint objective at the first and the last of 60 greedy epochs.
OBJECTIVE = {"large": (-1.7, -1.05), "small": (-2.0, -1.25), "speech": (-2.6, -1.5)}

# Figure 8, model-read: how many of the nine settings are never recommended.
NEVER_RECOMMENDED = {"large": 4}

_SHAPES = ("large", "small")
EXACT = {
    "triggers": {(p, m) for p in (*_SHAPES, "synthetic") for m in TRIGGERS["synthetic"]},
    "recommenders": {(p, "constant") for p in _SHAPES}
    | {("synthetic", m) for m in RECOMMENDERS["synthetic"]},
}


def counterpart(part: str) -> str:
    """Return the paper's data set that a part of ours stands for, or else the part's own name."""
    data = part.removesuffix("_frozen").removesuffix("_sgd").removesuffix("_resnet")
    return "speech" if data == "commands" else data


def name(data: str) -> str:
    return {"large": "ShapeNet-Large", "small": "ShapeNet-Small"}.get(data, data.capitalize())
