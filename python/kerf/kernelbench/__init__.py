"""Judges a KernelBench solution's ModelNew against its problem's Model. See docs/kernelbench.md.

The problem's sizes are found in its source (source.py), and its inputs are traced (problem.py). The
sizes are shrunk (shrink.py) by what the Model costs at each (measure.py). Then each kind of case
(kinds.py) becomes one check of the two models (models.py).
"""

from kerf.kernelbench.loading import load

__all__ = ["load"]
