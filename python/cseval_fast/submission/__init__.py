"""Archives for the evaluation server."""
