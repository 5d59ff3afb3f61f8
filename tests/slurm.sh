#!/usr/bin/env bash
# Run a command beside a one-node SLURM, as root: tests/slurm.sh COMMAND [ARGUMENT...]
# The cluster has namespaces of its own. Its only network is loopback, and the machine's
# /etc/slurm is hidden from it and never written.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

if [[ ${1:-} != --inside ]]; then
    if ((EUID != 0)) || ! hash munged slurmctld slurmd sbatch ip; then
        echo "This needs root, and: apt-get install slurmctld slurmd slurm-client munge iproute2" >&2
        exit 1
    fi
    exec unshare --net --mount "$0" --inside "$@"
fi
shift

folder=$(mktemp -d)
host=$(hostname -s)
daemons=()

stop() {
    local status=$?
    if ((status)); then tail -n 20 "$folder"/*.log >&2 || true; fi
    if ((${#daemons[@]})); then
        # A job that outlived the command would outlive the daemons too.
        timeout 5 scancel --full --signal KILL --user root 2>/dev/null || true
        kill "${daemons[@]}" 2>/dev/null || true
        wait "${daemons[@]}" || true
    fi
    rm -rf "$folder"
}
trap stop EXIT

start() {
    "$@" >"$folder/$1.log" 2>&1 &
    daemons+=($!)
}

await() {
    for _ in {1..150}; do
        if "$@"; then return; fi
        sleep 0.2
    done
    echo "SLURM did not start: gave up on '$*'." >&2
    return 1
}

node_is_idle() { [[ $(sinfo --noheader --format %t) == idle ]]; }

ip link set lo up
ip address add 127.0.0.2/8 dev lo # SLURM resolves no names while 127.0.0.1 is the only address

chmod 755 "$folder"
mkdir "$folder"/{etc,state,spool}
cat >"$folder/etc/slurm.conf" <<EOF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$folder/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
AccountingStorageType=accounting_storage/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
ReturnToService=2
MinJobAge=3600
NodeName=$host NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000 State=UNKNOWN
PartitionName=debug Nodes=$host Default=YES MaxTime=INFINITE State=UP
EOF
# Snakemake's executor drops SLURM_CONF, so the config has to be in the usual place.
mount --bind "$folder/etc" /etc/slurm
unset SLURM_CONF

mungekey --create --keyfile "$folder/munge.key"
start munged --foreground --key-file "$folder/munge.key" --socket "$folder/munge.socket" \
    --pid-file "$folder/munge.pid" --seed-file "$folder/munge.seed"
await test -S "$folder/munge.socket"
start slurmctld -D -c
start slurmd -D
await node_is_idle

# Snakemake can hang on a cluster that does not answer, and then ignores SIGTERM. The limit is
# three times what the test takes on a slow and busy machine.
timeout --kill-after 10 1200 "$@"
