"""From the tokens of one formula to clauses, and from each side of a clause to a syntax tree."""
