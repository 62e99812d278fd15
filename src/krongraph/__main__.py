"""``python -m krongraph`` runs the command."""

from krongraph.cli import main

if __name__ == "__main__":
    main()
