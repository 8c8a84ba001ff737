"""`python -m triradius`, the same as the `triradius` command."""

from triradius.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
