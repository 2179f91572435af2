"""Reading and writing CSV, against pyarrow."""
