"""3D vehicle detection: AP, the similarities of matched boxes, and the detection score."""
