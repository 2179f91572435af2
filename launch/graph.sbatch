#!/usr/bin/env bash
# Runs `rankcover graph` as a SLURM job that checkpoints before its time limit and requeues itself.
# sbatch's options come before this file's name, and rankcover's after it:
#
#   sbatch -n 64 --mem-per-cpu=2G --time=4:00:00 launch/graph.sbatch data.fbin -k 10 -o graph.npz
#
# RANKCOVER           The program. By default, build/rankcover of this checkout, or else the one on PATH.
# RANKCOVER_LAUNCHER  mpirun (the default) or srun, which needs SLURM's PMIx plugin.
# RANKCOVER_REQUEUES  How often the job may requeue itself. By default, 100.
#
#SBATCH --job-name=rankcover
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@120
set -u

warned=false
trap 'warned=true' USR1

say() {
  printf '%(%F %T)T graph.sbatch: %s\n' -1 "$*" >&2
}

if [[ -z ${SLURM_JOB_ID:-} ]]; then
  say "submit this file with sbatch"
  exit 2
fi

# SLURM runs a copy of this file, but remembers where it came from.
submitted=$(scontrol show job "$SLURM_JOB_ID" | sed -n 's/^ *Command=\(.*\)\/graph\.sbatch.*/\1/p')
program=${RANKCOVER:-$(PATH=$submitted/../build:$PATH command -v rankcover)}
if ! command -v "$program" >/dev/null; then
  say "cannot find ${program:-rankcover}; build it, or set RANKCOVER to its path"
  exit 2
fi

case ${RANKCOVER_LAUNCHER:-mpirun} in
  # Bound to one core, a rank could not use the CPUs of its task.
  mpirun) launcher=(mpirun --bind-to none) ;;
  # Some versions of srun do not inherit --cpus-per-task.
  srun) launcher=(srun --mpi=pmix ${SLURM_CPUS_PER_TASK:+"--cpus-per-task=$SLURM_CPUS_PER_TASK"}) ;;
  *)
    say "RANKCOVER_LAUNCHER must be mpirun or srun"
    exit 2
    ;;
esac
[[ -z ${SLURM_CPUS_PER_TASK:-} ]] || export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK

# The checkpoint is named after the output, so that a job that is submitted again resumes too.
[[ ${1:-} != graph ]] || shift
output=rankcover-$SLURM_JOB_ID
has_checkpoint=false
previous=
for word; do
  case $previous in -o | --output) [[ $word == - ]] || output=$word ;; esac
  case $word in
    --output=*) output=${word#*=} ;;
    -o?*) output=${word#-o} ;;
    --checkpoint | --checkpoint=*) has_checkpoint=true ;;
  esac
  previous=$word
done
$has_checkpoint || set -- "--checkpoint=$output.checkpoint" "$@"

"${launcher[@]}" "$program" graph "$@" &
job=$!
# A trapped signal ends the wait. It is passed on until the job stops, as one that is still starting misses it.
$warned || wait "$job"
for ((second = 0; ; ++second)); do
  kill -0 "$job" 2>/dev/null || break
  ((second % 10 != 0)) || kill -USR1 "$job"
  sleep 1
done
wait "$job"
status=$?

# A job that the signal catches before it can handle it dies of it, and has lost nothing.
if $warned && ((status == 128 + $(kill -l USR1))); then status=75; fi
if ((status == 75 && ${SLURM_RESTART_COUNT:-0} < ${RANKCOVER_REQUEUES:-100})); then
  say "requeueing job $SLURM_JOB_ID"
  scontrol requeue "$SLURM_JOB_ID" || say "could not requeue; submit the job again to resume"
elif ((status == 75)); then
  say "requeued ${SLURM_RESTART_COUNT:-0} times already; submit the job again to resume"
elif ((status > 128)); then
  say "a rank was killed by SIG$(kill -l "$status"); submit the job again to resume"
fi
exit "$status"
