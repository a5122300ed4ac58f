"""How alpha and p-values are written."""

import math
import sys


def describe_alpha(alpha: float) -> str:
    return "infinity" if math.isinf(alpha) else f"{float(f'{alpha:.3g}'):g}"


def describe_p(p: float) -> str:
    return f"p = {p:.3g}" if p > sys.float_info.min else "p < 1e-307"
