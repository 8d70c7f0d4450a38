"""Where rows live: memory, DuckDB or a Dask cluster."""
