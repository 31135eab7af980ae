"""Float64 methods: orthogonal factors, rank by a tolerance, and iterative refinement."""
