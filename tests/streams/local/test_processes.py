import socket

from aspectstream.local.processes import LOOPBACK, free_port


def test_a_free_port_is_kept_for_the_server_that_asked():
    ports = [free_port() for _ in range(500)]
    assert len(set(ports)) == len(ports)
    with socket.create_server((LOOPBACK, ports[0])):
        assert free_port(ports[0]) != ports[0]
    assert free_port(ports[0]) == ports[0]
