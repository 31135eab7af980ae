"""The two directions of `derive.expr.stock`."""
