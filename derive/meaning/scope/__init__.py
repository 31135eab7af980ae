"""What is known of symbols, as plain values. Nothing here reads prose or gives a shape."""
