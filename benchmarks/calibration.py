"""How often the search is right, and at what cost: python -m benchmarks.calibration [HUNTS]"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from benchmarks.common import print_heading, print_row
from testbed.calibration import CULPRITS, ROWS, calibrate


def print_figures(title, figures, has_step):
    print_row(
        title,
        figures.found,
        figures.wrong,
        figures.no_difference,
        figures.step_among_suspects if has_step else "–",
        f"{figures.installs:g} ({figures.most_installs})",
        f"{figures.runs:g}",
        f"{figures.cost:g}",
    )


def main(hunts=1000):
    print_heading(
        "history", "found", "wrong", "no-difference", "step among suspects", "installs (most)", "runs", "cost"
    )
    with ProcessPoolExecutor() as pool:
        measure = partial(calibrate, hunts=int(hunts), spread=partial(pool.map, chunksize=10))
        for name, row in ROWS.items():
            print_figures(name, measure(name), row.has_step)
        for name, row in ROWS.items():
            if row.has_step:
                figures = measure(name, with_untestable=True)
                print_figures(f"{name}, a fifth untestable", figures, row.has_step)
        for name, row in ROWS.items():
            if row.has_step:
                for where, releases in CULPRITS.items():
                    print_figures(f"{name}, {where}", measure(name, releases=releases), row.has_step)


if __name__ == "__main__":
    main(*sys.argv[1:])
