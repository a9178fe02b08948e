"""cityscapesscripts.helpers.version: the release whose behaviour is reproduced."""

version = "2.3.0"
