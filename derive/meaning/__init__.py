"""From a document to closed claims, and from a claim to the problems that it may mean."""
