"""The pages and the API. Each route takes a `Visit`, and reaches every object through it."""
