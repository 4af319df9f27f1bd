"""How often the search is right, and at what cost: python -m benchmarks.calibration [HUNTS]"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from testbed.calibration import ROWS, calibrate

HEADINGS = [
    "history",
    "found",
    "wrong",
    "no-difference",
    "step among suspects",
    "installs (most)",
    "runs",
    "cost",
]


def print_row(title, figures, has_step):
    cells = [
        title,
        str(figures.found),
        str(figures.wrong),
        str(figures.no_difference),
        str(figures.step_among_suspects) if has_step else "–",
        f"{figures.installs:g} ({figures.most_installs})",
        f"{figures.runs:g}",
        f"{figures.cost:g}",
    ]
    print(f"| {' | '.join(cells)} |", flush=True)


def main(hunts="1000"):
    print(f"| {' | '.join(HEADINGS)} |")
    print("|---" * len(HEADINGS) + "|")
    with ProcessPoolExecutor() as pool:
        measure = partial(calibrate, hunts=int(hunts), spread=partial(pool.map, chunksize=10))
        for name, row in ROWS.items():
            print_row(name, measure(name), row.has_step)
        for name, row in ROWS.items():
            if row.has_step:
                print_row(f"{name}, a fifth untestable", measure(name, with_untestable=True), row.has_step)


if __name__ == "__main__":
    main(*sys.argv[1:])
