"""TeX documents and the projects that they belong to."""
