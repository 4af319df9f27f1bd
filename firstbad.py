"""The entry point of firstbad."""

import sys
from pathlib import Path


def main() -> int:
    # Users often have an app.py or an envs/ of their own on PYTHONPATH.
    sys.path.insert(0, str(Path(__file__).resolve().parent))
    from app.cli.main import run

    return run(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
