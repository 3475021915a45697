"""`python -m rlearn`."""

from rlearn.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
