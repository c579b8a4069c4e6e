"""Importing this adds the dialect `dsp`, and the passes `dsp-simplify` and `dsp-lower`."""

from pathlib import Path

from dsp.lowering import dsp_lower
from dsp.simplify import SIMPLIFICATIONS
from shapetools import load_dialect, register_pass

load_dialect(Path(__file__).with_name("dsp.irdl"))
register_pass("dsp-simplify", SIMPLIFICATIONS, description="Simplify dsp ops")
register_pass("dsp-lower", dsp_lower)
