"""GenEARL (Bansal et al. 2024): a vision model describes each object, and a language model labels it."""
