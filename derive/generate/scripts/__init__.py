"""Scripts that derive a result again, with nothing but stock SymPy."""
