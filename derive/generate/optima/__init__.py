"""The ways to find an optimum, and to show that it is one."""
