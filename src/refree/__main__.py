"""`python -m refree`."""

from refree.cli import main

if __name__ == "__main__":
    main()
