"""Finding the frames of a dataset, and pairing them with predictions."""
