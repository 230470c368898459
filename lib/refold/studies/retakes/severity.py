"""Choose how harsh the camera's settings are, on validation objects and with no module of the
method: only a full-data classifier, and the best constant setting."""

import numpy as np

from refold import recourse
from refold.recourse.recoursenet.classifier import score
from refold.studies.shared.recoursenet import networks, task
from refold.studies.shared.recoursenet.config import RecourseConfig
from refold.studies.shared.recoursenet.frozen import as_features
from refold.trials.trial import Context, Metrics, rounded


def run(config: RecourseConfig, seed: int, context: Context) -> Metrics:
    """Return the validation accuracy with no retake, and under the best constant setting."""
    rng = np.random.default_rng(seed)
    objects = task.load(config, seed, context)
    split = task.split_of(objects, config, rng)
    settings = task.draw_settings(len(split.train), len(objects.levels), config.views, rng)
    train, validation = (
        as_features(task.views_of(objects, *chosen), config.backbone, context.device)
        for chosen in ((split.train, settings), (split.validation,))
    )
    model = recourse.fit(
        networks.classifier(config, train.inputs.shape[1:], train.n_classes, seed),
        train.inputs,
        objects=train.objects,
        labels=train.labels,
        settings=train.settings,
        method="full",
        epochs=config.epochs,
        recommender_epochs=1,
        batch_size=config.batch_size,
        learning_rate=config.learning_rate,
        anneal=config.anneal,
        seed=seed,
        device=context.device,
    )
    predicted = score(model.classifier, validation.inputs).log_probabilities.argmax(dim=1)
    by_setting = (predicted == validation.labels).view(-1, len(objects.levels)).double().mean(dim=0)
    return {"no_retake": rounded(by_setting.mean()), "best_setting": rounded(by_setting.max())}
