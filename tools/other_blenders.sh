#!/usr/bin/env bash
# Runs the add-on's and the capture's core tests on the oldest and the newest bpy, with the backend of .venv.
#   other_blenders.sh --install           only sets up their environments, which need no PyTorch, in build/
#   other_blenders.sh [PYTEST ARGUMENTS]  by default, the files below
set -euo pipefail
cd "$(dirname "$0")/.."
declare -A pythons=([4.2.23]=3.11 [5.2.3]=3.13)
core=(tests/test_{capture,drawing,addon,install,tooltips}.py)

for bpy in "${!pythons[@]}"; do
  folder=build/bpy-$bpy
  # uv downloads a Python only if it finds none, and does not look among pyenv's by itself.
  [ -x "$folder/bin/python" ] || PATH=$PATH$(printf ':%s' "${PYENV_ROOT:-$HOME/.pyenv}"/versions/*/bin) \
    .venv/bin/uv venv -q --clear --python "${pythons[$bpy]}" "$folder"
  numpy=numpy
  [[ $bpy = 4.* ]] && numpy='numpy<2'
  .venv/bin/uv pip install -q --python "$folder" -c constraints.txt "bpy==$bpy" "$numpy" \
    hypothesis pillow pip psutil pytest pyzmq
done
[ "${1:-}" = --install ] && exit 0

export HAIRLIGHT_BACKEND=$PWD/.venv/bin/hairlight PYTHONPATH=$PWD/backend OMP_NUM_THREADS=1
declare -A running
for bpy in "${!pythons[@]}"; do
  "build/bpy-$bpy/bin/python" -m pytest -q -p no:cacheprovider --basetemp "$PWD/build/bpy-$bpy/tmp" "${@:-${core[@]}}" \
    >"build/bpy-$bpy/log" 2>&1 &
  running[$bpy]=$!
done
status=0
for bpy in "${!running[@]}"; do
  wait "${running[$bpy]}" || status=1
  echo "On bpy $bpy:"
  cat "build/bpy-$bpy/log"
done
exit $status
