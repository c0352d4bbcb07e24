"""Tables: CSV, TSV, JSON Lines, Parquet, Excel, QuEst's files and data frames."""
