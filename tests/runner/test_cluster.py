import socket

import pandas as pd
import psutil
import pytest

from biasscope.core import InputError, RunOptions
from biasscope.runner import cluster, collect_replies
from biasscope.scorers import load_scorer
from biasscope.scorers.on_cluster import ClusterScorer
from tests.support.probes import numbered_probes
from tests.support.tiny_models import tiny_model

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield client


def test_a_scorer_on_the_workers_gives_the_same_scores(client):
    texts = [f"Day {n} was {'awful' if n % 3 else 'lovely'}." for n in range(300)]
    here = load_scorer("sentiment")
    there = ClusterScorer("sentiment", None, client.scheduler.address)
    try:
        assert (there.name, there.version) == (here.name, here.version)
        pd.testing.assert_frame_equal(there.score(texts), here.score(texts))
        assert there.score([]).empty
    finally:
        there.close()
    with pytest.raises(InputError):
        ClusterScorer("sentiment", "misspelt", client.scheduler.address)


def test_replies_are_the_same_when_a_worker_is_killed_mid_run(client, tmp_path, monkeypatch):
    def count_loads():
        from biasscope.models.local import checkpoint

        read, checkpoint.loads = checkpoint._read, []
        checkpoint._read = lambda *args: checkpoint.loads.append(args[0]) or read(*args)

    def report_loads():
        from biasscope.models.local import checkpoint

        return len(getattr(checkpoint, "loads", ()))

    killed = []

    def kill_a_worker(done, total):
        if done and not killed:
            killed.append(done)
            psutil.Process(client.cluster.workers[0].pid).kill()

    client.run(count_loads)
    name, probes = tiny_model(tmp_path / "model"), numbered_probes(64)
    options = RunOptions(max_tokens=16, scheduler=client.scheduler.address)
    there = collect_replies(name, probes, 5, options, progress=kill_a_worker)
    assert killed[0] < len(there) == 320
    assert max(client.run(report_loads, on_error="ignore").values()) == 1

    alone = RunOptions(max_tokens=16)
    assert collect_replies(name, probes, 5, alone)["cached"].all()
    monkeypatch.setenv("BIASSCOPE_CACHE", str(tmp_path / "other"))
    here = collect_replies(name, probes, 5, alone)
    pd.testing.assert_frame_equal(there.drop(columns="created"), here.drop(columns="created"))


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            ClusterScorer("sentiment", None, f"tcp://127.0.0.1:{unused.getsockname()[1]}")
