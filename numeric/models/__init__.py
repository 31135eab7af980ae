"""Linear regression and linear discriminant analysis."""
