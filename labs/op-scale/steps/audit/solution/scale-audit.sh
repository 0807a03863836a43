#!/usr/bin/env bash
# Compares each CRD in scale-audit.tsv with the class that the table expects of it.

class_of() {
  local object
  object=$(kubectl -n op-scale get "$1" -o name | head -n 1)
  if ! kubectl -n op-scale get "$object" --subresource=scale >/dev/null 2>&1; then
    echo broken
  elif kubectl get crd "$1" -o jsonpath='{..labelSelectorPath}' | grep -q .; then
    echo ok
  else
    echo nosel
  fi
}

mismatches=0
while read -r crd expected; do
  class=$(class_of "$crd")
  if [ "$class" = "$expected" ]; then
    echo "OK $crd"
  else
    echo "MISMATCH $crd is $class, not $expected"
    mismatches=$((mismatches + 1))
  fi
done <"$(dirname "$0")/scale-audit.tsv"
[ "$mismatches" -eq 0 ]
