"""Apache Kafka on this machine, for the demo, development and tests."""
