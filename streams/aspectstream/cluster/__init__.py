"""What any process can ask of a running cluster. It all goes through Kafka."""
