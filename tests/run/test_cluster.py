import subprocess
import sys

import pytest
from distributed import LocalCluster
from marks import needs_coq

CLAIMS = """
    import os
    import verify as v

    @v.claim("symmetric", family=v.Kinds({"gamma": v.strategies.shapes().map(v.Gamma)}))
    def symmetric(let, family):
        x, y = let("x", family.means), let("y", family.means)
        return family.divergence(x, y) == family.divergence(y, x)

    v.check("squares", n=v.sizes(0, 10**6))(lambda n: n * n >= n)
    v.check("crashes")(lambda: os._exit(7))
"""


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_results(project):
    project.write("claims.py", CLAIMS)
    local = project.verify("claims.py")
    expected = project.results()
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(**options) as cluster:
        spread = project.verify("claims.py", "--scheduler", cluster.scheduler_address)
    assert spread.returncode == local.returncode == 1, spread.stderr
    assert [claim["verdict"] for claim in expected.values()] == ["refuted", "tested", "error"]
    for id, claim in project.results().items():
        assert claim | {"seconds": 0} == expected[id] | {"seconds": 0}


@pytest.mark.parametrize("loss", ["closes", "loses its workers"])
@pytest.mark.slow
def test_a_run_on_a_cluster_that_goes_away_ends_with_reports(project, loss):
    project.write(
        "claims.py",
        """
        import time
        from verify import check, sizes

        check("quick")(lambda: True)
        check("slow", n=sizes(0, 10**6))(lambda n: time.sleep(0.2) is None)
        """,
    )
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
        command = ["-m", "verify", "claims.py", "--timeout", "2", "--scheduler", cluster.scheduler_address]
        run = subprocess.Popen(
            [sys.executable, *command], cwd=project.folder, stderr=subprocess.PIPE, text=True
        )
        assert any("quick: tested" in line for line in run.stderr)
        if loss == "closes":
            cluster.close()
        else:
            for nanny in cluster.workers.values():
                cluster.sync(nanny.close, timeout=1)
        _, errors = run.communicate(timeout=60)
    assert (run.returncode, "Traceback" in errors) == (3, False), errors
    assert loss == "closes" or "has no workers" in errors
    quick, slow = project.results().values()
    assert (quick["verdict"], slow["verdict"]) == ("tested", "error")
    assert "Dask cluster" in slow["reason"]


def test_an_address_that_is_none_is_refused(project):
    project.write("claims.py", CLAIMS)
    refused = project.verify("claims.py", "--scheduler", "nonsense://127.0.0.1:1")
    assert refused.returncode == 2
    assert "no Dask scheduler" in refused.stderr
    assert "Traceback" not in refused.stderr


@pytest.mark.slow
@needs_coq
def test_coq_checks_a_proof_that_a_worker_found(project):
    project.write(
        "claims.py", 'from verify import typed_claim\ntyped_claim("sqrt(x^2) == abs(x)", id="root")'
    )
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
        command = ["-m", "verify", "claims.py", "--scheduler", cluster.scheduler_address]
        run = project.python(*command, VERIFY_EXACT_CHECKER_ONLY="")
    result = project.results()["root"]
    assert (run.returncode, result["verdict"], result["checker"]) == (0, "proved", "Coq")
    assert (project.folder / "reports/latest/witnesses/root.v").is_file()
