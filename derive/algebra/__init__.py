"""The normal form and differentiation. Trusted, like the kernel."""
