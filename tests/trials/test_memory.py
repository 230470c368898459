import sys

import pytest

from refold.trials.memory import peaks_after


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells a peak")
def test_each_step_has_its_peak_whatever_it_prints():
    before, after = peaks_after("print('a line of output')", "held = b'x' * 50_000_000")
    assert after - before == pytest.approx(50e6, rel=0.1)
