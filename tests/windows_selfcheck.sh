#!/usr/bin/env bash
# The self-check on Windows' own Python, under Wine: a script under pytest, and a check cell on a cp1252 pipe.
# Needs wine and micromamba. The Windows Python is kept in .venv/windows.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD windows=$PWD/.venv/windows
export WINEPREFIX=$windows/prefix WINEDEBUG=-all WINEDLLOVERRIDES="ucrtbase=n,b;mscoree=;mshtml="

if [ ! -e "$windows/ready" ]; then
  micromamba create --quiet --yes --platform win-64 --prefix "$windows/python" --channel conda-forge python=3.12
  .venv/bin/pip install --quiet --platform win_amd64 --python-version 3.12 --only-binary :all: \
    --target "$windows/python/Lib/site-packages" --upgrade numpy scipy pytest hypothesis colorama
  rm "$windows/python/DLLs/_wmi.pyd"  # Python's platform module hangs in it under Wine.
  touch "$windows/ready"
fi
export WINEPATH="Z:$windows/python/Library/bin"
python() { wine "$windows/python/python.exe" "$@" </dev/null 2>&1 | cat; }
expect() { grep -aqF -- "$2" <<<"$3" && echo "ok      $1" || { echo "FAILED  $1"$'\n'"$3"; exit 1; }; }

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
.venv/bin/numgrade handout "$work/py" -e ridge_qr >/dev/null
.venv/bin/numgrade handout "$work/notebook" -e ridge_qr --format notebook >/dev/null
right=$root/reference/ridge_qr.py
wrong=$root/exercises/ridge_qr/solutions/wrong/normal_equations.py

cd "$work/py/ridge_qr"
cp "$right" ridge_qr.py
expect "right work passes" "No fault found" "$(python -m pytest || true)"
cp "$wrong" ridge_qr.py
expect "wrong work is named" "[normal-equations]" "$(python -m pytest || true)"
printf 'def ridge_qr(A, b, lam):\n    while True:\n        pass\n' >ridge_qr.py
expect "an endless loop ends" "[limit]" "$(python -m pytest || true)"

cd "$work/notebook/ridge_qr"
cp "$wrong" cells.py
"$root/.venv/bin/python" -c 'import nbformat
print(next(cell.source for cell in nbformat.read("ridge_qr.ipynb", 4).cells if cell.id == "check"))' >>cells.py
expect "the check cell prints to a pipe" "[normal-equations]" "$(python cells.py || true)"
