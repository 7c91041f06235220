"""Whatever happens to a solver, the other results stay and no process does."""

import multiprocessing
import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

import statecert
from statecert.base.source import Source
from statecert.frontend.project import load_project
from statecert.runtime import workers
from statecert.runtime.cluster import Cluster
from statecert.runtime.tasks import Task
from statecert.verify import running
from statecert.verify.options import VerifyOptions
from statecert.verify.verdicts import Judge
from statecert.verify.verifier import subject_of
from support.charts import EXAMPLES, findings, machine, verdicts, verified

TEXT = machine(
    "entry; then A; state A; accept Go then B; state B; accept Go then A;", "ltl G A", "ltl A || B", "ctl EF B"
)
forks = pytest.mark.skipif(sys.platform != "linux", reason="a worker inherits the patches only where it is forked")


def when_judging_the_second(monkeypatch, mishap):
    original = Judge.result

    def result(judge):
        if judge._claim.id == "LTL-02":
            mishap()
        return original(judge)

    monkeypatch.setattr(Judge, "result", result)


def run_out_of_memory():
    raise MemoryError


@forks
@pytest.mark.parametrize(
    ("mishap", "reason"),
    [
        (lambda: os.kill(os.getpid(), signal.SIGKILL), "its process ended"),
        (run_out_of_memory, "memory ran out"),
        (lambda: time.sleep(600), "time limit"),
    ],
)
def test_a_mishap_costs_one_verdict(monkeypatch, mishap, reason):
    monkeypatch.setattr(workers, "_LEAST_GRACE", 0.5)
    when_judging_the_second(monkeypatch, mishap)
    results = verified(TEXT, timeout=2, engine="bdd", explain=False)
    assert verdicts(results) == ["violated", "unknown", "proved"]
    assert reason in results.properties[1].reason
    assert multiprocessing.active_children() == []


@forks
def test_ctrl_c_keeps_what_is_done(monkeypatch):
    when_judging_the_second(monkeypatch, lambda: (os.kill(os.getppid(), signal.SIGINT), time.sleep(600)))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        results = verified(TEXT)
    finally:
        signal.signal(signal.SIGINT, before)
    assert verdicts(results) == ["violated", "unknown", "unknown"]
    assert results.properties[1].reason == "the run was interrupted"
    assert multiprocessing.active_children() == []
    assert "W_UNDECIDED" in findings(results)


@forks
def test_failed_checks_leave_the_run_inconclusive(monkeypatch):
    monkeypatch.setattr("statecert.verify.progress.Progress.check", lambda _: os._exit(9))
    results = verified(machine("entry; then A; state A; accept Go then A;", "ltl G A"))
    assert (verdicts(results), findings(results), results.exit_code) == (["proved"], {"W_UNDECIDED"}, 3)


def verdicts_of_the_text():
    return verdicts(verified(TEXT, timeout=2, engine="bdd", explain=False)), multiprocessing.current_process().daemon


@forks
def test_a_time_limit_holds_in_a_pool(monkeypatch):
    monkeypatch.setattr(workers, "_LEAST_GRACE", 0.5)
    when_judging_the_second(monkeypatch, lambda: time.sleep(600))
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(verdicts_of_the_text).get(120) == (["violated", "unknown", "proved"], True)


def test_spacer_needs_no_stopping_where_a_projection_of_z3_loops(monkeypatch):
    monkeypatch.setattr(running._Plan, "_with_retry", running._Plan._run)
    text = Path(__file__).parent.with_name("differential").joinpath("regressions/endless_projection.sysml").read_text()
    assert verified(text, timeout=30, bound=6, reductions=False, explain=False).systems[0].checks_decided


def test_jobs_change_no_result():
    model = statecert.load(EXAMPLES / "planner_executor/faulty.sysml", EXAMPLES / "flight_controller_faulty.sysml")
    assert model.verify(jobs=3).to_json() == model.verify().to_json()


def test_a_cluster_loses_nothing_when_a_worker_is_killed():
    distributed = pytest.importorskip("distributed")
    model = statecert.load(EXAMPLES / "offline_outbox/fixed.sysml")
    settings = {
        "n_workers": 0,
        "processes": False,
        "protocol": "tcp://",
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with distributed.LocalCluster(**settings) as cluster, distributed.Client(cluster) as client:
        call = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address, "--host", "127.0.0.1"]
        call += ["--nthreads", "1", "--no-nanny", "--no-dashboard"]
        started = [subprocess.Popen(call, stderr=subprocess.DEVNULL) for _ in range(2)]

        def kill_one_among_the_mutants(activity):
            if "(6 of" in activity:
                started[0].kill()

        try:
            client.wait_for_workers(2, timeout=120)
            results = model.verify(
                mutate=True, cluster=cluster.scheduler_address, on_progress=kill_one_among_the_mutants
            )
            assert started[0].wait(10) == -signal.SIGKILL
        finally:
            for process in started:
                process.kill()
                process.wait()
    assert results.to_json() == model.verify(mutate=True).to_json()


def overrun(verifier):
    verifier.bench.announce("a call that never returns", 0.1)
    time.sleep(600)


def name_the_system(verifier):
    return verifier.bench.system.name


def test_a_time_limit_holds_on_a_cluster():
    distributed = pytest.importorskip("distributed")
    subject = subject_of(load_project([Source("model.sysml", TEXT)]).systems[0], VerifyOptions())
    settings = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**settings) as local, closing(Cluster(local.scheduler_address, print)) as cluster:
        stopped, name = cluster.run([Task(subject, overrun), Task(subject, name_the_system)])
    assert (stopped.reason, name) == ("the time limit of 0.1 s was reached", "M")


def test_losing_the_last_worker_of_a_cluster_ends_the_run():
    distributed = pytest.importorskip("distributed")
    subject = subject_of(load_project([Source("model.sysml", TEXT)]).systems[0], VerifyOptions())
    settings = {"n_workers": 1, "processes": False, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**settings, protocol="tcp://") as local:
        cluster = Cluster(local.scheduler_address, print, patience=1)
        local.scale(0)
        while local.scheduler.workers:
            time.sleep(0.05)
        with closing(cluster):
            outcomes = [*cluster.run([Task(subject, name_the_system)] * 2), *cluster.run([Task(subject, overrun)])]
    assert {each.reason for each in outcomes} == {"the cluster has lost its scheduler or its last worker"}
