"""`sql_query`, and the data that it reads."""
