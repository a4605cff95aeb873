"""Talking to Kafka: connections, clients, the making and checking of topics, and bulk transfer."""
