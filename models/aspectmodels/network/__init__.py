"""The fitted network, which gives each token its role, tag, status and facet name. `fitting/` fits it."""
