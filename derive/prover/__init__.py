"""Searches for certificates. Untrusted: only the kernel can accept a proof."""
