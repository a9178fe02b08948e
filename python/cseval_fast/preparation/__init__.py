"""Converting ground truth into the forms that training and panoptic tools read."""

KINDS = ("labels", "instances", "panoptic")
