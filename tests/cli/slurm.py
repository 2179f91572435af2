"""A SLURM cluster of one node, on the loopback of a network namespace, with its own folder and no cgroups."""

import os
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from background import environment, wait_until
from namespaces import ip, network_namespace, require_programs

from harness import BINARY, TIMEOUT_SECONDS

SETTINGS = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={folder}/munge.sock,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=sched_interval=1,batch_sched_delay=0
MailProg=/bin/true
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4 RealMemory=2000
PartitionName=all Nodes=ALL Default=YES
"""


class Slurm:
    def __init__(self, namespace, folder):
        self.inside = ["ip", "netns", "exec", namespace]
        self.folder = folder
        self.environment = environment(SLURM_CONF=str(folder / "slurm.conf"), RANKCOVER=str(BINARY))

    def run(self, *command, check=True, **env):
        return subprocess.run(
            [*self.inside, *map(str, command)],
            env=self.environment | env,
            stdout=subprocess.PIPE,
            text=True,
            timeout=TIMEOUT_SECONDS,
            check=check,
        ).stdout.strip()

    def field(self, job, name):
        return self.run("squeue", "--noheader", "--states=all", f"--jobs={job}", f"--Format={name}")

    def wait_for_end(self, job):
        """Returns the final state and the script's exit code."""
        wait_until(lambda: self.field(job, "State") in ("COMPLETED", "FAILED"), "the job ends")
        return self.field(job, "State"), int(self.field(job, "exit_code")) >> 8

    @contextmanager
    def daemon(self, *command):
        # With a made-up processor, slurmd neither probes the real one nor binds to it.
        env = self.environment | {"HWLOC_SYNTHETIC": "pack:1 core:4 pu:1"}
        with (
            (self.folder / f"{command[0]}.log").open("w") as log,
            subprocess.Popen(
                [*self.inside, *command], env=env, cwd=self.folder, stdout=log, stderr=log
            ) as process,
        ):
            try:
                yield
            finally:
                process.terminate()


@contextmanager
def slurm_cluster():
    require_programs("munged", "slurmctld", "slurmd", "sbatch")
    if os.geteuid() != 0:
        pytest.skip("slurmd needs root")
    with ExitStack() as stack:
        # munged wants a short path that all may enter, which pytest's folders are not.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm-", dir="/tmp")))
        folder.chmod(0o755)
        (folder / "spool").mkdir()
        (folder / "slurm.conf").write_text(SETTINGS.format(folder=folder))
        (folder / "cgroup.conf").write_text(f"CgroupPlugin=cgroup/v1\nCgroupMountpoint={folder}/none\n")
        namespace = stack.enter_context(network_namespace())
        # Neither getaddrinfo() nor mpirun is content with a loopback alone. This one leads nowhere.
        ip(namespace, "link add spare0 up type veth peer spare1")
        ip(namespace, "link set spare1 up")
        ip(namespace, "address add 10.77.1.1/24 dev spare0")
        slurm = Slurm(namespace, folder)
        slurm.run("mungekey", "--create", f"--keyfile={folder}/munge.key")
        files = {"socket": "sock", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
        options = (f"--{option}={folder}/munge.{suffix}" for option, suffix in files.items())
        stack.enter_context(slurm.daemon("munged", "--foreground", *options))
        wait_until((folder / "munge.sock").exists, "munged listens")
        stack.enter_context(slurm.daemon("slurmctld", "-D"))
        stack.enter_context(slurm.daemon("slurmd", "-D", "-N", "localhost"))
        wait_until(
            lambda: slurm.run("sinfo", "--noheader", "--format=%t", check=False) == "idle", "the node is up"
        )
        try:
            yield slurm
        finally:
            slurm.run("scancel", "--user=root")
            wait_until(lambda: not slurm.run("squeue", "--noheader"), "no job is left")
