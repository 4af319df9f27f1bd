"""The made-up package that the tests hunt in, and a script that uses it."""

GOOD = "def spin():\n    return 0"
BAD = "def spin():\n    raise ValueError('the widget cannot spin')"
OTHER_BAD = "def spin():\n    raise OSError('no oil')"
WRONG = "def spin():\n    return 2"
SCRIPT = "import widget\nprint(widget.spin())\n"
# A function for the script: it tells the simulated driver that this process is on a card.
USE_CARD = """
def use(card, mib=100):
    import os, time
    with open(os.environ["GPU_SIM_PROCESSES"], "w") as processes:
        processes.write("%d %d %d" % (card, os.getpid(), mib))
    time.sleep(0.25)
    os.remove(os.environ["GPU_SIM_PROCESSES"])
"""
ENDS = ("--package", "widget", "--good", "1.0")
VIA_GEAR = "from gear import spin"

RUN = ("run", "repro.py", *ENDS)
LINKS = ["Source, https://github.com/example/widget", "Changelog, https://example.invalid/changes"]

# It reads a file outside its folder, which goes away before the fourth run.
LOSES_ITS_DATA = f"""import os
outside = os.environ["OUTSIDE"]
with open(outside + "/runs", "a") as runs:
    runs.write(".")
if os.path.getsize(outside + "/runs") == 4:
    os.remove(outside + "/data.csv")
open(outside + "/data.csv").close()
{SCRIPT}"""
