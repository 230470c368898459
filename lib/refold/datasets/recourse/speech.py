"""Speech Commands as mel spectrograms, under 3 x 4 x 5 levels of pitch, speed and noise.

Each setting acts on the clip's power spectrogram: pitch scales the frequency axis, speed scales
the time axis, and the power of a recorded noise is added. That is what an ideal pitch shifter and
time stretcher would give, without a vocoder's artefacts.
"""

from collections.abc import Callable, Sequence
from functools import cache
from io import BytesIO
from itertools import product
from pathlib import Path, PurePath

import numpy as np
from PIL import Image
from scipy.signal import get_window

from refold.datasets import archives
from refold.datasets.content import row_digest
from refold.datasets.recourse.collection import Objects, listed, numbered, require_listed
from refold.files import UserError

SEMITONES = (0, -4, 4)
SPEEDS = (1.0, 0.75, 1.5, 2.0)
SIGNAL_TO_NOISE = (np.inf, 10, 5, 0, -5)  # decibels, over the clip
LEVELS = np.array(list(product(range(3), range(4), range(5))))

RATE = 16_000
_WINDOW, _HOP, _BANDS, _HIGHEST = 512, 160, 64, 6_000  # samples, samples, mel bands, hertz
_FRAMES = 130  # holds a second at the slowest speed
_RANGE = 60  # decibels below a view's peak that it shows
_NOISES = "_background_noise_"


def read(files: list[Path], wanted: frozenset[str], size: int, seed: int) -> Objects:
    """From archives or files laid out as `<word>/<speaker>_nohash_<n>.wav`, or `.ogg`."""
    found = _recordings(files, wanted)
    names = [name for name in found if name in wanted]
    require_listed(names, wanted, files[0].parent)
    noises = [mel(power(decoded(found[n], n)), 0) for n in found if n not in wanted]
    noises = [noise for noise in noises if noise.shape[1] >= _FRAMES and noise.any()]
    if not noises:
        raise UserError(f"{files[0].parent} lacks the recordings of {_NOISES}")
    words = [name.partition("/")[0] for name in names]
    speakers = [name.partition("/")[2].partition("_nohash_")[0] for name in names]
    return heard(words, speakers, lambda k: decoded(found[names[k]], names[k]), noises, size, seed)


def content(files: list[Path]) -> list[bytes]:
    """Return the digest of each listed clip and each noise: its name and its samples."""
    found = _recordings(files, listed("speech_commands"))
    return [row_digest(name, decoded(recording, name)) for name, recording in found.items()]


def _recordings(files: list[Path], wanted: frozenset[str]) -> dict[str, bytes]:
    def key(path: PurePath) -> str | None:
        name = f"{path.parent.name}/{path.stem}"
        useful = name in wanted or path.parent.name == _NOISES
        return name if useful and path.suffix.lower() in (".wav", ".ogg") else None

    return archives.contents(files, key)


def generated(size: int) -> Objects:
    """One made-up vowel of rising pitch, in white noise: a picture of the settings."""
    t = np.arange(RATE) / RATE
    voice = sum(np.sin(2 * np.pi * k * (220 * t + 150 * t**2)) / k**2 for k in range(1, 12))
    sound = voice * np.exp(-(((t - 0.5) / 0.2) ** 4))
    noise = mel(power(np.random.default_rng(0).normal(size=3 * RATE)), 0)
    return heard(["vowel"], ["generated"], lambda _: sound, [noise], size, 0)


def heard(
    words: list[str],
    groups: list[str],
    sound_of: Callable[[int], np.ndarray],
    noises: list[np.ndarray],
    size: int,
    seed: int,
) -> Objects:
    """Clips under every setting. Each has its entry in `words` and `groups`, and each of the
    `noises` is a recording's mel bands."""

    def capture(k: int, settings: Sequence[int]) -> np.ndarray:
        sound = sound_of(k)[:RATE]
        clip = power(np.pad(sound, (0, RATE - len(sound))))
        pitched = [mel(clip, semitones) for semitones in SEMITONES]
        views = []
        for setting in settings:
            (pitch, speed, noise), rng = LEVELS[setting], np.random.default_rng([seed, k, setting])
            source = noises[rng.integers(len(noises))]
            start = rng.integers(source.shape[1] - _FRAMES + 1)
            background = source[:, start : start + _FRAMES]
            level = pitched[pitch].mean() / 10 ** (SIGNAL_TO_NOISE[noise] / 10)
            added = background * (level / max(background.mean(), 1e-20))
            views.append(picture(stretched(pitched[pitch], SPEEDS[speed]) + added, size))
        return np.array(views)[:, None]

    labels, classes = numbered(words)
    return Objects(labels, groups, classes, LEVELS, tuple(map(_name, LEVELS)), capture)


def _name(levels: np.ndarray) -> str:
    pitch, speed, noise = levels
    background = f"{SIGNAL_TO_NOISE[noise]:g} dB" if noise else "quiet"
    return f"{SEMITONES[pitch]:+d} st, {SPEEDS[speed]:g}×, {background}".replace("-", "−")


def decoded(content: bytes, name: str) -> np.ndarray:
    import soundfile

    try:
        sound, rate = soundfile.read(BytesIO(content), dtype="float32", always_2d=True)
    except soundfile.SoundFileError as error:
        raise UserError(f"the recording {name} cannot be read: {error}") from None
    if rate != RATE:
        raise UserError(f"the recording {name} must be at {RATE:,} Hz, not {rate:,}")
    return sound.mean(axis=1)


def power(sound: np.ndarray) -> np.ndarray:
    """(frequencies, frames)."""
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(sound, _WINDOW // 2), _WINDOW)[::_HOP]
    return np.abs(np.fft.rfft(frames * get_window("hann", _WINDOW).astype(np.float32))).T ** 2


def mel(spectrogram: np.ndarray, semitones: int) -> np.ndarray:
    """(bands, frames), with every frequency raised by `semitones`."""
    return _filters(semitones) @ spectrogram


@cache
def _filters(semitones: int) -> np.ndarray:
    from librosa.filters import mel as filters

    return filters(sr=RATE * 2 ** (semitones / 12), n_fft=_WINDOW, n_mels=_BANDS, fmax=_HIGHEST)


def stretched(bands: np.ndarray, speed: float) -> np.ndarray:
    """Played at `speed`, in the middle of a fixed span of silence."""
    return bands @ _resampling(bands.shape[1], speed)


@cache
def _resampling(n_frames: int, speed: float) -> np.ndarray:
    sources = (np.arange(_FRAMES) - (_FRAMES - 1) / 2) * speed + (n_frames - 1) / 2
    reach = max(speed, 1)
    nearness = 1 - np.abs(np.arange(n_frames)[:, None] - sources) / reach
    return (nearness.clip(min=0) / reach).astype(np.float32)


def picture(bands: np.ndarray, size: int) -> np.ndarray:
    """Decibels as (size, size) of uint8, with low frequencies at the bottom."""
    decibels = 10 * np.log10(bands[::-1] / max(bands.max(), 1e-20) + 1e-12)
    grey = np.round(255 * (1 + decibels / _RANGE).clip(0, 1)).astype(np.uint8)
    return np.asarray(Image.fromarray(grey).resize((size, size), Image.Resampling.BILINEAR))
