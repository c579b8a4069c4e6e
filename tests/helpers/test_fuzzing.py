"""No arguments make a helper crash, hang, or leave a trace of a pattern that did not apply."""

import json
import sys

from support.helpers import ROOT, run, succeeds


def test_a_helper_returns_or_raises_a_usage_error():
    script = ROOT / "tests" / "support" / "helper_fuzzing.py"
    found = json.loads(succeeds(run(sys.executable, script, "1", "100", timeout=280)))
    assert found == {"faults": [], "never_passed": []}
