"""Tables: CSV, TSV, JSON Lines, Parquet, QuEst's files and data frames."""
