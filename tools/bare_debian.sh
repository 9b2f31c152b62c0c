#!/usr/bin/env bash
# Follows the README on a bare Debian 12: the last commit, in a chroot that has only what the README asks for.
# Needs root on Debian. The chroot is kept for the next run.
#   bare_debian.sh [PYTEST ARGUMENTS]
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
root=${HAIRLIGHT_BARE_ROOT:-/var/tmp/hairlight-bare}

# The mounts last only as long as this namespace.
[ -n "${HAIRLIGHT_IN_BARE_NAMESPACE:-}" ] || HAIRLIGHT_IN_BARE_NAMESPACE=1 exec unshare --mount "$0" "$@"

if [ ! -e "$root/.ready" ]; then
  command -v debootstrap >/dev/null || { apt-get update -qq && apt-get install -y -qq debootstrap; }
  rm -rf --one-file-system "$root"
  debootstrap --variant=minbase bookworm "$root"
  touch "$root/.ready"
fi
mount --bind "$root" "$root" # the window tests make a namespace of their own, for which / must be a mount
mount --rbind /dev "$root/dev"
mount --rbind /proc "$root/proc"
ln -sfn /proc/mounts "$root/etc/mtab" # as a boot or a container runtime does; bpy complains without it

# Of this machine, only the settings for downloads go in, with the files that they name.
settings=(HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin DEBIAN_FRONTEND=noninteractive)
for name in ${!PIP_@} ${!HF_HUB_@} ${SSL_CERT_FILE:+SSL_CERT_FILE}; do
  value=${!name}
  if [[ $value = /* && -e $value ]]; then
    mkdir -p "$root/host$(dirname "$value")"
    cp -ruLT "$value" "$root/host$value"
    value=/host$value
  fi
  settings+=("$name=$value")
done

mkdir -p "$root/hairlight"
find "$root/hairlight" -mindepth 1 -maxdepth 1 ! -name .venv -exec rm -rf {} +
git -C "$project" archive HEAD | tar -x -C "$root/hairlight"
needs=$(grep -oP -m1 'apt-get install \K[\w. -]+' "$root/hairlight/README.md")

env -i "${settings[@]}" chroot "$root" bash -euc "
  apt-get update -qq
  apt-get install -y -qq --no-install-recommends $needs
  cd /hairlight
  ./run demo
  ./run test \"\$@\"" bash "$@"
