"""Checks the documents of a project: from the cache, or in parallel when that pays."""

from derive.batch.run import check_project

__all__ = ["check_project"]
