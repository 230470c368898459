"""The text-to-speech commands. The first test needs no voice, and the others download two."""

import huggingface_hub
import numpy as np
import pytest

from refold.datasets.recourse import speech, spoken_commands, voices
from refold.files import UserError

COUNT = len(spoken_commands.COMMANDS)


def test_a_voice_that_cannot_be_fetched_is_named_with_its_address(monkeypatch):
    def offline(*_):
        raise OSError("no network")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    with pytest.raises(UserError, match=r"voice nobody .*huggingface.co/rhasspy.*no network"):
        voices.spoken("a", "nobody", speech.RATE, np.random.default_rng(0))


@pytest.fixture(scope="module")
def clips(real_data):
    """The first command, twice in each voice. Like real data, voices are fetched only if asked."""
    return [spoken_commands.utterance(turn * COUNT).astype(float) for turn in range(4)]


@pytest.mark.slow
def test_a_clip_is_the_same_whatever_was_said_before_and_no_two_are_alike(clips):
    assert np.array_equal(spoken_commands.utterance(0), clips[0])
    assert {len(clip) for clip in clips} == {speech.RATE}
    assert abs(np.corrcoef(clips[0], clips[2])[0, 1]) < 0.5


def pitch(sound):
    """In hertz, from 60 to 400, by autocorrelation. librosa's `yin` crashes once two processes
    have compiled it side by side (https://github.com/numba/numba/issues/10128)."""
    periods = range(speech.RATE // 400, speech.RATE // 60)
    return speech.RATE / max(periods, key=lambda lag: sound[:-lag] @ sound[lag:])


def test_a_womans_voice_and_a_mans_take_turns(clips):
    middle = slice(speech.RATE // 4, -speech.RATE // 4)
    hertz = [pitch(clip[middle]) for clip in clips]
    assert min(hertz[::2]) > 160 > max(hertz[1::2])


def test_cached_clips_give_the_same_views_with_no_voice(clips, tmp_path, monkeypatch):
    def views():
        objects = spoken_commands.generate(2 * COUNT, 32, 0, tmp_path)
        assert np.bincount(objects.labels).tolist() == [2] * 20
        assert objects.classes[objects.labels[COUNT + 1]] == "lights off"
        return objects.capture(COUNT + 1, range(60))

    first = views()
    monkeypatch.delattr(voices, "spoken")
    assert np.array_equal(views(), first) and len(np.unique(first, axis=0)) == 60
