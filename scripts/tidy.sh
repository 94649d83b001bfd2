#!/usr/bin/env bash
# Runs clang-tidy on one source file, unless it has passed since its object file was last rebuilt.
set -euo pipefail
source=$1
passed=build/tidy/$source.passed
object=$(find "build/${source%%/*}" -path "*/${source##*/}.o" -printf '%T@ %p\n' | sort -n | tail -n 1 | cut -d ' ' -f 2-)
[[ -n $object && $passed -nt $object && $passed -nt .clang-tidy ]] && exit 0
if ! findings=$(clang-tidy -p build --quiet "$source" 2>&1); then
  echo "$findings"
  exit 1
fi
mkdir -p "${passed%/*}"
touch "$passed"
