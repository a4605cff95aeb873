"""What the service keeps in Kafka, and in which formats."""
