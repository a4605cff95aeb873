"""One broker for all of a run's processes, as even an idle one takes CPU."""

import fcntl
from contextlib import ExitStack, contextmanager

from filelock import FileLock

from aspectstream.local.broker import LocalBroker
from aspectstream.local.processes import free_port

# As on managed clusters, a topic exists only once it is created.
PROPERTIES = {"auto.create.topics.enable": "false"}


@contextmanager
def shared_broker(shared, own):
    """Its HOST:PORT. The first to ask starts it in the folder `own`, and stops it after the last has done."""
    address = shared / "broker.address"
    with (shared / "broker.users").open("a") as users, ExitStack() as owned:
        fcntl.flock(users, fcntl.LOCK_SH)
        with FileLock(shared / "broker.starting"):
            if not address.exists():
                kafka = owned.enter_context(LocalBroker(own, free_port(), properties=PROPERTIES))
                address.write_text(kafka.address)
                owned.callback(address.unlink)
                owned.callback(fcntl.flock, users, fcntl.LOCK_EX)
        yield address.read_text()
