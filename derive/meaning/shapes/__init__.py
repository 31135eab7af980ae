"""From syntax to shaped expressions and problems, guessing what the text leaves open."""
