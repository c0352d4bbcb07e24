import os
import threading
import time
from pathlib import Path

import pytest

import refree
from tests.workflows.test_filter_corpus import COLUMNS, LINES

ray = pytest.importorskip("ray")


@pytest.fixture
def cluster(monkeypatch):
    from ray.cluster_utils import Cluster

    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    node = {"num_cpus": 1, "object_store_memory": 200_000_000}
    nodes = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
    try:
        nodes.add_node(**node)
        yield nodes
    finally:
        ray.shutdown()
        nodes.shutdown()


def kill_a_busy_worker(cluster, killed):
    """Only the processes of this test's own cluster are looked at."""
    import psutil

    while not killed:
        time.sleep(0.05)
        for node in cluster.worker_nodes:
            for process in psutil.Process(node.all_processes["raylet"][0].process.pid).children(
                True
            ):
                try:
                    if "_score_block" in " ".join(process.cmdline()) and not killed:
                        process.kill()
                        killed.append(process.pid)
                except psutil.Error:
                    continue


def test_two_nodes_give_what_one_process_does_though_a_worker_is_killed(cluster, cli):
    Path("shards").mkdir()
    for number in range(3):
        Path(f"shards/{number}.tsv").write_text("".join(LINES[number::3]) + "ragged\n", "utf-8")
    killed = []
    threading.Thread(target=kill_a_busy_worker, args=(cluster, killed), daemon=True).start()
    for name, address in (("many", cluster.address), ("one", None)):
        options = {"ray": address, **COLUMNS}
        refree.filter_corpus("shards", name, "lite", keep=0.5, rejected=f"{name}.no", **options)
        refree.score_file(f"{name}/0.tsv", f"{name}.jsonl", "lite", spans=True, **options)
    assert killed and killed != [os.getpid()]
    assert len([node for node in ray.nodes() if node["Alive"]]) == 2
    for name in ("{}/0.tsv", "{}/1.tsv", "{}/2.tsv", "{}.no", "{}.jsonl"):
        assert (
            Path(name.format("many")).read_bytes() == Path(name.format("one")).read_bytes() != b""
        )
