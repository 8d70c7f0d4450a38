"""The search's only contact with the SAT, LP and exact-algebra libraries."""
