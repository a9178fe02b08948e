"""Instance-level semantic labelling: AP."""
