"""The agents: each turns a batch of records into acknowledged writes, then commits it."""
