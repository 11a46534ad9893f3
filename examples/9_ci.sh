#!/usr/bin/env bash
# Lesson 9: kernel tests on a machine with no GPU. PoCL runs each job file of a folder with the warp
# widths of NVIDIA and of AMD, and Oclgrind looks for races. 9_workflow.yml calls this.
#
#   9_ci.sh JOB_FOLDER REPORT_FOLDER
set -euo pipefail
jobs=${1:?name a folder of job files} reports=${2:?name a folder for the JUnit reports}
gpurun=${GPURUN:-gpurun}
mkdir -p "$reports"

# One failure does not hide the others.
status=0
check() {
    local name=$1
    shift
    echo "$name"
    "$gpurun" run "$@" --format=junit >"$reports/$name.xml" || status=1
}

for job in "$jobs"/*.json; do
    name=$(basename "$job" .json)
    check "$name-32" "$job" --device=pocl --lanes=32
    check "$name-64" "$job" --device=pocl --lanes=64
    if command -v oclgrind >/dev/null; then
        check "$name-sanitized" "$job" --sanitize --lanes=32
    else
        echo "$name is not sanitized: install oclgrind" >&2
    fi
done
exit "$status"
