"""Importing this adds the dialect `dsp`, and the passes `dsp-simplify` and `dsp-lower`."""

from dsp.lowering import dsp_lower
from dsp.ops import DSP
from dsp.simplify import SIMPLIFICATIONS
from shapetools import register_pass

DSP.load()
register_pass("dsp-simplify", SIMPLIFICATIONS, description="Simplify dsp ops")
register_pass("dsp-lower", dsp_lower)
