"""Print every benchmark, or those named. docs/performance.md explains them."""

import argparse
import importlib
from pathlib import Path

SECTIONS = {
    "gradient": ("gradient", "measure"),
    "efficiency": ("efficiency", "measure"),
    "interfaces": ("interfaces", "measure"),
    "browser": ("browser", "measure"),
    "classroom": ("classroom", "measure"),
    "binder": ("binder", "measure"),
    "agreement": ("agreement", "measure"),
    "conditions": ("conditions", "measure"),
    "selection": ("conditions", "measure_selection"),
    "cmr": ("cmr", "measure"),
    "lineups": ("lineups", "measure"),
    "lineup-size": ("lineups", "measure_size"),
    "lineup-ranks": ("lineups", "measure_ranks"),
    "studies": ("studies", "measure"),
    "voting": ("voting", "measure"),
    "sampler": ("sampler", "measure"),
    "figure-3": ("paper", "power"),
    "figures-4-5": ("paper", "recovery"),
    "figure-7": ("paper", "mimicry"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=", ".join(SECTIONS))
    parser.add_argument(
        "--data", type=Path, help="the paper's scored trials; else they are fetched"
    )
    parser.add_argument("--seed", type=int, default=100, help="for the simulated inputs")
    parser.add_argument(
        "--iterations", type=int, default=500, help="a baseline's warm-up, and its draws"
    )
    parser.add_argument("--studies", type=int, default=150, help="simulated for each check")
    parser.add_argument("--tabs", type=int, default=30, help="open in the classroom")
    parser.add_argument("--prefix", type=Path, help="an environment built from binder/, to reuse")
    parser.add_argument("--checkpoint", type=Path, help="for the recovery study")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no such benchmark: {', '.join(unknown)}")
    for name in options.sections or SECTIONS:
        module, function = SECTIONS[name]
        figures = getattr(importlib.import_module(module), function)(options)
        print(f"\n{name}\n{figures.to_string(float_format='{:.3f}'.format)}", flush=True)


if __name__ == "__main__":
    main()
