#!/usr/bin/env bash
# Measures every GPU of a delivery at once, and judges it: sbatch --nodes=N slurm.sh SPEC
#SBATCH --job-name=portbench
#SBATCH --exclusive
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=16
#SBATCH --time=00:30:00
set -uo pipefail

spec=${1:?give the specification, such as spec.json beside this script}
results=portbench-$SLURM_JOB_ID

# One rank for each GPU, with its share of the cores. `srun --mpi=list` shows the plug-ins here.
srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" \
  portbench run procurement --mpi --per-node --label delivery --out "$results"
run_status=$?

# The verdict is written even if the run failed, since it names the nodes at fault.
portbench report "$results" --out "$results.html"
portbench accept "$spec" "$results" --hosts "$SLURM_JOB_NUM_NODES" --strict --out "$results.md" || exit
exit "$run_status"
