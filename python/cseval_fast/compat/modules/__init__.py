"""Each file here is loaded under one of the reference's names; see `compat.names`."""
