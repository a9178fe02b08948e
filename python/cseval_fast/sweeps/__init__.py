"""Many runs against one ground truth: scoring them, storing their counts, and statistics."""
