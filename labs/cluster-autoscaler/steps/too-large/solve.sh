#!/usr/bin/env bash
echo ADDED=0 >too-large.txt
kubectl scale deployment render --replicas="$LAB_RENDERS"
bash "$LAB_DIR/refusal.sh" render >>too-large.txt
