"""Localisation files: XLIFF, TMX, PO and glossaries."""
