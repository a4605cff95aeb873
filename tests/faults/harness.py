"""Streams a workload through a real broker while faults strike, then checks the promise."""

import random
import time
from dataclasses import dataclass, field

from tests.e2e.cluster import COMMAND, Cluster, wait_for
from tests.faults import lossy_worker
from tests.faults.checks import CHECKS, Evidence
from tests.faults.fleet import COMMIT_STEPS, DEADLINE, INDUCTION_STEPS, Fleet
from tests.faults.workload import Feeder, doomed_listings

from aspectstream.local.broker import LocalBroker
from aspectstream.local.processes import free_port

MIN_BURST = 300
STEPS = (*COMMIT_STEPS, *(step for step in INDUCTION_STEPS if step != "inducing"))
FREEZES = ("freeze", "freeze sending", "freeze outputs-acked", "freeze model-chunks-written")


@dataclass
class Result:
    seed: int
    records: int = 0
    problems: list[str] = field(default_factory=list)
    gave_up: list[str] = field(default_factory=list)
    evidence: Evidence | None = None


def plan(seed):
    """Every kind of fault, in a seeded order. Any five seeds in a row crash at every step."""
    crashes = [f"crash {STEPS[(2 * seed + n) % len(STEPS)]}" for n in range(2)]
    faults = [
        "join",
        "kill",
        "terminate",
        "wipe",
        "restart_broker",
        "crash inducing",
        "remove_domain",
        *crashes,
    ]
    faults.append(FREEZES[seed % len(FREEZES)])
    random.Random(seed).shuffle(faults)
    # These read the inputs again, which would make good, and so hide, what the faults before them lost.
    faults[1:1] = [("expire_offsets", "cancel_replay")[seed % 2], "replay"]
    # It waits for the replay's end, which the others should not.
    return [*faults, "kill_refreshing"]


def run(seed, records, faults, folder, *, rebalance_fix=True, trickle=4, command=COMMAND):
    """The seed fixes the records, the faults and their victims; the machine decides their timing.

    Beside the bursts, `trickle` records are sent ten times a second for as long as the faults last.
    """
    result = Result(seed)
    worker, env = (command, {}) if rebalance_fix else (lossy_worker.COMMAND, {"LOSE_SILENTLY": "1"})
    with (
        LocalBroker(folder / "kafka", free_port()) as broker,
        Cluster(broker.address, folder, command) as cluster,
        (folder / "faults.log").open("w", buffering=1) as diary,
    ):
        fleet, fault = Fleet(cluster, broker, seed, worker, env), "the start"
        try:
            cluster.produce("listings", doomed_listings())
            with Feeder(cluster, seed, trickle) as feeder:
                for done, fault in enumerate(faults, 1):
                    print(time.strftime("%X"), fault, [w.log_path.name for w in fleet.running], file=diary)
                    feeder.burst(max(records * done // len(faults) - feeder.sent, MIN_BURST))
                    name, *step = fault.split()
                    getattr(fleet, name)(*step)
                    fleet.settle()
            fault = "the last fault"
            if not rebalance_fix:
                _commit_past_losses(fleet, feeder)
            result.records = feeder.sent
            print(time.strftime("%X"), "checking", file=diary)
            removed = fleet.finish_removal()
            result.evidence = Evidence.gather(cluster, _rest(fleet), len(fleet.running), removed)
        except AssertionError as hang:
            result.problems.append(f"after {fault}: {hang}")
        finally:
            fleet.close()
        if result.evidence:
            result.problems += [problem for check in CHECKS for problem in check(result.evidence)]
        result.problems += fleet.problems
        result.gave_up = fleet.gave_up
    return result


def _commit_past_losses(fleet, feeder):
    """Records skipped at the very end would show as a hang. A later one turns them into a silent loss."""
    lags = [None]

    def drained():
        lags.append(fleet.cluster.status()["lag"])
        if lags[-1] == lags[-2]:
            feeder.burst(100)
            feeder.flush()
        return lags[-1] == 0

    wait_for(drained, "the lag to reach 0", DEADLINE)


def _rest(fleet):
    """The status once all is counted, the frequency tables are written, and no listing is stale."""

    def quiet():
        fleet.settle()
        status = fleet.cluster.status()
        replaying = status["replay"] and status["replay"]["running"]
        return (
            status["lag"] == 0 and not replaying and len(status["workers"]) == len(fleet.running) and status
        )

    wait_for(quiet, "the lag to reach 0", 2 * DEADLINE)
    fleet.cluster.run("induce", timeout=DEADLINE)

    def fresh():
        return (status := quiet()) and not any(own["stale"] for own in status["domains"].values()) and status

    return wait_for(fresh, "earlier listings to follow the last model", 4 * DEADLINE)
