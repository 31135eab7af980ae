"""What is known of the symbols at one point of a document, and what their spelling suggests."""
