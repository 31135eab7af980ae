"""A report as a web page, and as Jupyter shows it."""
