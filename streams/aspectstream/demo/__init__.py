"""The demo: made-up adverts for homes and bicycles, and a worker to stream them through."""
