"""Faust's assignor keeps each worker on the partitions that it had, even those that no longer exist."""

from typing import Any

from faust.assignor import PartitionAssignor
from faust.assignor.client_assignment import ClientMetadata


class Assignor(PartitionAssignor):
    """Survives an input that was made again with fewer partitions."""

    def assign(self, cluster: Any, member_metadata: Any) -> Any:
        self._cluster = cluster
        return super().assign(cluster, member_metadata)

    def _get_client_metadata(self, metadata: Any) -> ClientMetadata:  # type: ignore[override]
        client = super()._get_client_metadata(metadata)
        for topic, held in client.assignment.actives.items():
            existing = self._cluster.partitions_for_topic(topic) or ()
            held[:] = [partition for partition in held if partition in existing]
        return client
