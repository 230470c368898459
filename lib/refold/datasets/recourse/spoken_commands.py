"""Twenty commands of our own, spoken by text-to-speech under the settings of `speech`."""

from pathlib import Path

import numpy as np

from refold.datasets.cache import cached_array
from refold.datasets.recourse import speech, voices
from refold.datasets.recourse.collection import Objects

# Ten pairs, most of which share a word. The phonemes are spelt as the voices were trained on them.
COMMANDS = {
    "lights on": "lˈaɪts ˈɒn",
    "lights off": "lˈaɪts ˈɒf",
    "open up": "ˈəʊpən ˈʌp",
    "shut down": "ʃˈʌt dˈaʊn",
    "turn left": "tˈɜːn lˈɛft",
    "turn right": "tˈɜːn ɹˈaɪt",
    "speed up": "spˈiːd ˈʌp",
    "slow down": "slˈəʊ dˈaʊn",
    "zoom in": "zˈuːm ˈɪn",
    "zoom out": "zˈuːm ˈaʊt",
    "next song": "nˈɛkst sˈɒŋ",
    "last song": "lˈast sˈɒŋ",
    "call home": "kˈɔːl hˈəʊm",
    "hang up": "hˈaŋ ˈʌp",
    "go back": "ɡˌəʊ bˈak",
    "go on": "ɡˌəʊ ˈɒn",
    "warmer": "wˈɔːmə",
    "cooler": "kˈuːlə",
    "play": "plˈeɪ",
    "pause": "pˈɔːz",
}
_VERSION = 1  # of the cached clips; raise it when they change
_SILENCE = 30  # decibels below a clip's peak
_NOISE_SECONDS = 20


def generate(count: int, size: int, seed: int, cache: Path | None) -> Objects:
    """Return `count` utterances as objects. Only their background noise depends on the seed."""
    commands = list(COMMANDS)

    def sound_of(k: int) -> np.ndarray:
        path = cache and cache / f"spoken-commands-{_VERSION}" / f"{k}.npy"
        return cached_array(path, lambda: utterance(k)).astype(np.float32)

    said = [commands[k % len(commands)] for k in range(count)]
    return speech.heard(said, list(map(str, range(count))), sound_of, _noises(), size, seed)


def utterance(k: int) -> np.ndarray:
    """Return one second of sound, with a command in its middle.

    As `k` rises it cycles through the commands, and changes voice after each cycle.
    """
    from librosa.effects import trim
    from librosa.util import pad_center

    turn, command = divmod(k, len(COMMANDS))
    phonemes, voice = list(COMMANDS.values())[command], voices.VOICES[turn % len(voices.VOICES)]
    sound = voices.spoken(f"{phonemes}.", voice, speech.RATE, np.random.default_rng(k))
    sound = trim(sound, top_db=_SILENCE, frame_length=512, hop_length=128)[0][: speech.RATE]
    return pad_center(sound, size=speech.RATE).astype(np.float16)


def _noises() -> list[np.ndarray]:
    """Return white, pink and brown noise, as mel bands."""
    white = speech.power(np.random.default_rng(0).normal(size=_NOISE_SECONDS * speech.RATE))
    frequencies = np.arange(1, len(white) + 1)[:, None]
    return [speech.mel(white / frequencies**slope, 0) for slope in range(3)]
