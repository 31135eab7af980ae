"""The trial engine: build samples that meet the hypotheses, and evaluate the claim on them."""
