import pytest

pytest.register_assert_rewrite("harness", "oracle")

from harness import Rankcover  # noqa: E402


@pytest.fixture
def rankcover(tmp_path, tmp_path_factory, monkeypatch):
    """The program, with an empty working folder that the test shares."""
    monkeypatch.chdir(tmp_path)
    # Concurrent jobs race to make and remove Open MPI's session folder, so each worker has its own.
    monkeypatch.setenv("OMPI_MCA_orte_tmpdir_base", str(tmp_path_factory.getbasetemp()))
    return Rankcover()


@pytest.fixture(params=[1, 3], ids="{}ranks".format)
def ranks(request):
    """A direct run, and a rank count that divides most inputs unevenly."""
    return request.param


@pytest.fixture(params=[1, pytest.param(2, marks=pytest.mark.slow), 3], ids="{}ranks".format)
def each_rank_count(request):
    return request.param


@pytest.fixture(params=["scan", "kd", "cover", "auto"])
def index(request):
    return request.param
