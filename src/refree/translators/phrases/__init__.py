"""A compact phrase-based translator, after Moses (Koehn et al. 2007)."""
