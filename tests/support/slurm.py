"""A real one-node Slurm on loopback. Two devices pose as GPUs, and jobs have no network."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

SEARCH_PATH = f"{os.environ['PATH']}:/usr/sbin"
PROGRAMS = ("munged", "slurmctld", "slurmd", "sbatch", "squeue", "unshare", "ip")
QUICK_POLLING = ["--slurm-init-seconds-before-status-checks=2", "--seconds-between-status-checks=1"]
# What becomes of a job there when one of the `urgent` partition needs its place.
PARTITIONS = {"batch": "OFF", "cards": "CANCEL", "requeuing": "REQUEUE", "fallback": "OFF"}
# Each job gets a network of its own, with nothing in it but a loopback for its own processes.
SBATCH = """#!/bin/sh
for word; do
    shift
    case $word in --wrap=*)
        export WRAPPED="${{word#--wrap=}}"
        word='--wrap=exec unshare --net sh -c "ip link set lo up; $WRAPPED"'
    esac
    set -- "$@" "$word"
done
exec {program} "$@"
"""
# Every start of Snakemake calls it. In a job it would try for ten seconds to reach the controller.
SCONTROL = """#!/bin/sh
[ -z "$WRAPPED" ] && exec {program} "$@"
"""
SQUEUE = """#!/bin/sh
if [ -e {folder}/broken ]; then
    echo >> {folder}/broken
    echo "squeue: error: Socket timed out on send/recv operation" >&2
    exit 1
fi
exec {program} "$@"
"""


def why_unavailable():
    if missing := [name for name in PROGRAMS if not shutil.which(name, path=SEARCH_PATH)]:
        return f"there is no {missing[0]}; on Debian, install slurm-wlm, munge and iproute2"
    if os.geteuid() != 0 or subprocess.run(["unshare", "--net", "true"]).returncode:
        return "starting a private Slurm needs root, and the right to make network namespaces"
    if not socket.gethostbyname(socket.gethostname()).startswith("127."):
        return "Slurm would listen beyond loopback, where this host's name resolves"
    return None


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _configure(folder, cpus, overrides):
    host = socket.gethostname().split(".")[0]
    settings = {
        "ClusterName": "test",
        "SlurmctldHost": f"{host}(127.0.0.1)",
        "SlurmctldPort": _free_port(),
        "SlurmdPort": _free_port(),
        "CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny",
        "AuthInfo": f"socket={folder}/munge.socket",
        "StateSaveLocation": folder,
        "SlurmdSpoolDir": folder / "spool",
        "SlurmctldPidFile": folder / "controller.pid",
        "SlurmdPidFile": folder / "node.pid",
        "ProctrackType": "proctrack/linuxproc",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_Core_Memory",
        "SchedulerParameters": "batch_sched_delay=0,sched_interval=2,bf_interval=1",
        "SlurmdParameters": "config_overrides",  # claim more than the machine has
        "PreemptType": "preempt/partition_prio",
        "PreemptMode": "CANCEL",
        "MinJobAge": 3600,
        "MailProg": "/bin/true",
        "GresTypes": "gpu",
        "NodeName": f"{host} NodeAddr=127.0.0.1 CPUs={cpus} RealMemory=200000 Gres=gpu:2",
    }
    lines = [f"{key}={value}" for key, value in (settings | overrides).items()]
    lines += [f"PartitionName=urgent Nodes={host} PriorityTier=2"]
    lines += [
        f"PartitionName={name} Nodes={host} PreemptMode={mode} "
        + ("Default=YES" if name == "fallback" else "")
        for name, mode in PARTITIONS.items()
    ]
    (folder / "slurm.conf").write_text("\n".join(lines) + "\n")
    (folder / "gres.conf").write_text("Name=gpu File=/dev/null\nName=gpu File=/dev/zero\n")
    (folder / "munge.key").write_bytes(os.urandom(128))
    (folder / "munge.key").chmod(0o600)
    (folder / "bin").mkdir()
    for name, script in {"sbatch": SBATCH, "scontrol": SCONTROL, "squeue": SQUEUE}.items():
        (folder / "bin" / name).write_text(script.format(program=shutil.which(name), folder=folder))
        (folder / "bin" / name).chmod(0o755)


class Cluster:
    def __init__(self, folder, stack):
        self.folder, self.stack, self.daemons = folder, stack, {}
        self.log = folder / "daemons.log"
        self.environment = {
            "SLURM_CONF": str(folder / "slurm.conf"),
            "PATH": f"{folder / 'bin'}:{SEARCH_PATH}",
        }

    def start(self, *command):
        environment = os.environ | self.environment
        with self.log.open("a") as output:
            daemon = subprocess.Popen(command, env=environment, stdout=output, stderr=output)
        # A restarted controller keeps its turn: slurmd cannot end while it waits to reach one.
        if command[0] not in self.daemons:
            self.stack.callback(self.stop, command[0])
        self.daemons[command[0]] = daemon

    def stop(self, name):
        self.daemons[name].terminate()
        try:
            self.daemons[name].wait(30)
        except subprocess.TimeoutExpired:
            self.daemons[name].kill()
            self.daemons[name].wait()

    def ask(self, *command):
        environment = os.environ | self.environment
        return subprocess.run(command, env=environment, capture_output=True, text=True).stdout

    def wait_for(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not (found := condition()):
            assert time.monotonic() < deadline, self.log.read_text()[-3000:]
            time.sleep(0.5)
        return found

    def jobs(self):
        """Every job that Slurm still knows, oldest first, as scontrol describes it."""
        lines = self.ask("scontrol", "--oneliner", "show", "jobs").splitlines()
        jobs = [dict(word.split("=", 1) for word in line.split() if "=" in word) for line in lines]
        return sorted(filter(None, jobs), key=lambda job: int(job["JobId"]))

    def output_of(self, command, *options):
        path = self.folder / "output"
        job = self.ask("sbatch", "--parsable", f"--output={path}", *options, f"--wrap={command}")
        self.wait_for(lambda: not self.ask("squeue", "--noheader", f"--jobs={int(job)}"))
        return path.read_text()

    def preempt_gpu_jobs(self):
        self.output_of("true", "--partition=urgent", "--gpus=2", "--mem=1")

    def run_out_of_time(self, job):
        """Slurm looks at limits twice a minute, so the job has to last that long."""
        self.ask("scontrol", "update", f"JobId={job}", "EndTime=now+2")

    @contextmanager
    def squeue_failing(self):
        """Gives a function that counts the calls that have failed."""
        (flag := self.folder / "broken").touch()
        yield lambda: len(flag.read_text())
        flag.unlink()

    @contextmanager
    def controller_down(self):
        self.stop("slurmctld")
        try:
            yield
        finally:
            self.start("slurmctld", "-D")


@contextmanager
def running_slurm(cpus=16, **settings):
    with ExitStack() as stack:
        # Not under pytest's folder: munge wants a short path that everyone may enter.
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="slurm-")))
        folder.chmod(0o755)
        _configure(folder, cpus, settings)
        cluster = Cluster(folder, stack)
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        cluster.start("munged", "--foreground", f"--socket={folder}/munge.socket", *files)
        cluster.wait_for((folder / "munge.socket").exists)
        cluster.start("slurmctld", "-D")
        cluster.start("slurmd", "-D")
        cluster.wait_for(lambda: "idle" in cluster.ask("sinfo", "--noheader", "--format=%T"))
        stack.callback(cluster.ask, "scancel", "--user=root")
        yield cluster
