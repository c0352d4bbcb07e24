"""Excel workbooks (ECMA-376, transitional and strict)."""
