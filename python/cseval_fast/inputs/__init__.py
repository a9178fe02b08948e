"""Finding, pairing and reading label images, for every task."""
