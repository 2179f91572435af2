"""Four hosts, each a network namespace with its own name and mounts, that talk over TCP."""

import json
import shlex
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
from background import environment
from namespaces import ip, network_namespace

import samples
from harness import BINARY, TIMEOUT_SECONDS, save

pytestmark = pytest.mark.slow

ADDRESSES = [f"10.77.0.{number}" for number in range(1, 5)]

# mpirun calls this as it would ssh. A host sees an empty folder in place of one that it is to lack.
AGENT = """#!/bin/sh
case $1 in
{cases}
esac
shift
exec ip netns exec "$namespace" unshare --uts sh -c "hostname $name; $setup $*"
"""


class Hosts:
    def __init__(self, namespaces, agent):
        self.namespaces = namespaces
        self.agent = agent

    def attempt(self, *arguments, lacking=None):
        """`lacking` maps a host's number to a folder."""
        cases = []
        for number, (address, namespace) in enumerate(zip(ADDRESSES, self.namespaces, strict=True)):
            folder = (lacking or {}).get(number)
            setup = f"mount -t tmpfs none {shlex.quote(str(Path(folder).resolve()))};" if folder else ""
            cases.append(f"{address}) namespace={namespace} name=node{number} setup={shlex.quote(setup)} ;;")
        self.agent.write_text(AGENT.format(cases="\n".join(cases)))
        self.agent.chmod(0o755)
        mpirun = f"cd {shlex.quote(str(Path.cwd()))}; exec mpirun --bind-to none --host {','.join(ADDRESSES)}"
        return subprocess.run(
            [self.agent, ADDRESSES[0], mpirun, shlex.join(map(str, (BINARY, *arguments, "--threads", 1)))],
            env=environment(
                OMPI_MCA_plm_rsh_agent=str(self.agent),
                OMPI_MCA_btl="tcp,self",
                # Daemons would share the hardware's description through memory that is one machine's here.
                OMPI_MCA_rtc="^hwloc",
            ),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )

    def bytes_sent(self, number):
        shown = subprocess.check_output(
            ["ip", "-n", self.namespaces[number], "-j", "-s", "link", "show", "eth0"]
        )
        return json.loads(shown)[0]["stats64"]["tx"]["bytes"]


@pytest.fixture
def hosts(rankcover, tmp_path_factory):
    with ExitStack() as stack:
        switch, *namespaces = (stack.enter_context(network_namespace()) for _ in range(len(ADDRESSES) + 1))
        ip(switch, "link add switch up type bridge")
        for number, (address, namespace) in enumerate(zip(ADDRESSES, namespaces, strict=True)):
            ip(switch, f"link add port{number} up master switch type veth peer eth0 netns {namespace}")
            ip(namespace, f"address add {address}/24 dev eth0")
            ip(namespace, "link set eth0 up")
        yield Hosts(namespaces, tmp_path_factory.mktemp("hosts") / "agent")


def test_four_hosts_make_the_graph_of_one(rankcover, hosts):
    data = save(samples.clusters(20_000, 4))
    result = hosts.attempt("graph", data, "-k", 8, "-o", "spread.npz", "--checkpoint", "saved", "--json")
    assert result.returncode == 0, result.stderr
    assert Path("spread.npz").read_bytes() == rankcover.graph_bytes(data, "-k", 8, "--index", "scan")
    for number, rank in enumerate(json.loads(result.stdout)["ranks"]):
        assert hosts.bytes_sent(number) > rank["bytes_sent"] > 100_000


@pytest.mark.parametrize(("folder", "host"), [("in", 2), ("out", 3), ("saved", 1), ("in", 0)])
def test_a_host_that_lacks_a_folder_is_named(hosts, folder, host):
    for name in ("in", "out", "saved"):
        Path(name).mkdir()
    data = save(samples.clusters(1000, 4), "in/data.npy")
    job = ("graph", data, "-k", 8, "-o", "out/graph.npz", "--checkpoint", "saved/job")
    result = hosts.attempt(*job, lacking={host: folder})
    assert result.returncode == 2
    # Open MPI may add a line of its own while it takes the other hosts down.
    (line,) = (line for line in result.stderr.splitlines() if line.startswith("rankcover:"))
    assert f" {folder}/" in line
    assert f"host node{host}" in line
    assert [path for path in Path().rglob("*") if path.is_file()] == [Path(data)]
