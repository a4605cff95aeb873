import socket

import psutil
from tests.e2e.cluster import COMMAND, Cluster, run_cli, wait_for
from tests.e2e.demo import is_running

from aspectstream.local.processes import free_port, spawn, stop


def test_the_broker_keeps_its_data_stays_on_loopback_and_never_outlives_its_command(tmp_path):
    port, data = free_port(), tmp_path / "Kafka données\\1"
    cluster = Cluster(f"127.0.0.1:{port}", tmp_path)

    def start(log):
        command = spawn([*COMMAND, "broker", "--port", str(port), "--data-dir", str(data)], log)
        wait_for(lambda: "Kafka is ready" in log.read_text() or command.poll(), "the broker")
        assert command.poll() is None, log.read_text()
        return command, *psutil.Process(command.pid).children()

    command, java = start(tmp_path / "first.log")
    try:
        cluster.produce("notes", [{"id": "kept"}])
        listening = [each.laddr.ip for each in java.net_connections() if each.status == psutil.CONN_LISTEN]
        assert set(listening) == {"127.0.0.1"}
        rival = run_cli("broker", "--port", free_port(), "--data-dir", data, check=False)
        assert rival.returncode == 1 and "Another broker uses" in rival.stderr

        command.kill()
        wait_for(lambda: not is_running(java), "Kafka to end with its command")
        command, java = start(tmp_path / "second.log")
        assert cluster.latest("notes") == {"kept": {"id": "kept"}}
    finally:
        stop(command)
    assert command.returncode == 0 and not is_running(java)


def test_a_taken_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = run_cli("broker", "--port", port, "--data-dir", tmp_path, check=False)
    assert done.returncode == 1
    assert done.stderr == f"Error: Port {port} is in use. Stop what listens there, or pass another --port.\n"
