from tests.faults import lossy_worker

LISTINGS = [{"id": f"l{number}", "text": "A large garden"} for number in range(1000)]


def test_skipped_records_stop_the_worker_before_it_commits_and_a_restart_reads_them(cluster):
    cluster.run("publish", "-", stdin='{"id": "first", "text": "A roof"}')
    cluster.produce("listings", LISTINGS)
    lossy = cluster.start_worker(command=lossy_worker.COMMAND, wait=False)

    def alarmed():
        # Only a later record shows that earlier ones were skipped. Many would be a backlog on a slow machine.
        cluster.produce("listings", LISTINGS[:40])
        return not lossy.alive

    cluster.wait(alarmed, "the alarm", 60)
    assert "Traceback" not in lossy.log
    assert lossy.process.returncode == 1 and "were skipped. A restart reads them." in lossy.log

    cluster.start_worker()
    assert cluster.wait_drained()["domains"]["default"]["listings"] == len(LISTINGS) + 1
    assert len(cluster.latest("aspects")) == len(LISTINGS) + 1
