"""`python -m evidence_gen` is the `evidence-gen` command."""

from evidence_gen.cli import main

if __name__ == "__main__":
    main()
