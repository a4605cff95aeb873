"""The demo's sample: made-up adverts for homes and bicycles, composed from the phrases in this folder."""
