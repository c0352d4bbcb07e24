"""Rules that flag a translation's faults and may cap its score, beside any model.

`segment/` has one module for each check, and `shared/` the text analysis that they use.
"""

from refree.checks.check import Check
from refree.checks.runner import review
from refree.checks.segment import FLAGS, TEXT_CHECKS, TRANSLATION_CHECKS
from refree.checks.verdict import Verdict

__all__ = ["FLAGS", "TEXT_CHECKS", "TRANSLATION_CHECKS", "Check", "Verdict", "review"]
