"""The dashboard, its JSON API, the metrics endpoint and the health checks."""
