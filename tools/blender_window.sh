#!/usr/bin/env bash
# Runs a real Blender window on a virtual screen, for the window test. Needs root on Debian.
#   blender_window.sh --install         sets up Debian 13's Blender in a folder of its own
#   blender_window.sh WORK ARGUMENT...  runs it; the screen can be read from WORK/Xvfb_screen0
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
root=${HAIRLIGHT_BLENDER_ROOT:-/var/tmp/hairlight-blender}
python=$project/.venv/bin/python

if [ "$1" = --install ]; then
  [ -e "$root/.ready" ] && exit 0
  apt-get update -qq
  apt-get install -y -qq debootstrap debian-archive-keyring
  [ -x "$root/usr/bin/apt-get" ] || debootstrap --variant=minbase trixie "$root"
  chroot "$root" sh -c 'apt-get update -qq && apt-get install -y -qq --no-install-recommends blender python3-numpy \
    python3-requests libgl1-mesa-dri libegl1 libegl-mesa0 libgl1 xvfb xauth'
  # Debian's Blender lacks the sculpt brushes.
  cp -r "$project"/.venv/lib/python*/site-packages/bpy/*/datafiles/assets "$root/usr/share/blender/datafiles/"
  touch "$root/.ready"
  exit 0
fi

# The mounts last only as long as this namespace. Through them Blender sees the project and starts its backend.
[ -n "${HAIRLIGHT_IN_NAMESPACE:-}" ] || HAIRLIGHT_IN_NAMESPACE=1 exec unshare --mount "$0" "$@"
work=$1
shift
# Of the system's own Python, only the program and its library: Blender needs the rest of its /usr.
mapfile -t interpreter < <("$python" -c 'import os, sys, sysconfig
print(*[os.path.realpath(sys.executable), sysconfig.get_path("stdlib")] if sys.base_prefix == "/usr" else [sys.base_prefix], sep="\n")')
for path in /dev /proc "$project" "$work" "${interpreter[@]}"; do
  if [ -d "$path" ]; then mkdir -p "$root$path"; else touch "$root$path"; fi
  mount --rbind "$path" "$root$path"
done
exec chroot "$root" env BLENDER_USER_RESOURCES="$work/profile" \
  xvfb-run -a -s "-screen 0 1400x900x24 -fbdir $work" blender --enable-event-simulate -p 0 0 1400 900 "$@"
