"""The language server, which checks a document as its author types."""
