"""The default preset's hypotheses: a candidate's own, the domain's, and those from weak examples."""
