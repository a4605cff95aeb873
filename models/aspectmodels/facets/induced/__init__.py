"""The facets that need no labels. Each module finds one sort, and learns what that needs."""
