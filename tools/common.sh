# shellcheck shell=bash
# Installing and building, for the scripts beside this file. Nothing here writes to stdout.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")

# shellcheck disable=SC2034 # the scripts use it
build_packages=(gcc libc6-dev meson ninja-build pkg-config ocl-icd-opencl-dev pocl-opencl-icd
    libcjson-dev libxxhash-dev libpng-dev libjpeg-dev libassimp-dev)

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1 </dev/null) || {
        printf '%s\n' "$output" >&2
        return 1
    }
}

apt_get() {
    local as_root=()
    ((EUID == 0)) || as_root=(sudo)
    quietly "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get --yes "$@"
}

# Installs those of the packages that are missing. Without apt, that is left to the user.
install_packages() {
    command -v apt-get >/dev/null || return 0
    local package missing=()
    for package; do
        [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == \
            installed* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "installing ${missing[*]}" >&2
    apt_get update || true # one broken repository need not stop the rest
    apt_get install --no-install-recommends "${missing[@]}"
}

# build DIRECTORY TARGET [MESON_OPTION..]; the options apply when the directory is new.
build() {
    local directory=$1 target=$2
    shift 2
    if [[ ! -f $directory/build.ninja ]]; then
        echo "building in $directory" >&2
        quietly meson setup "$directory" "$root" "$@"
    fi
    quietly ninja -C "$directory" "$target"
}

die() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# Sets $scratch to a new folder that goes when the script ends.
make_scratch() {
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
}

# conda_environment NAME PACKAGE..: prints the folder of these conda-forge packages, made once.
conda_environment() {
    local folder=${GPURUN_TEST_ENVS:-$root/build-envs}/$1
    shift
    if [[ ! -d $folder/conda-meta ]]; then
        command -v micromamba >/dev/null || die "install micromamba, which fetches $*"
        echo "installing $*" >&2
        quietly micromamba create --yes --prefix "$folder" --channel conda-forge "$@" || return
    fi
    echo "$folder"
}
