#!/usr/bin/env bash
printf 'REPLICAS=%d\nCPU_PER_POD=%dm\n' $((2 * LAB_API_REPLICAS)) "$LAB_TARGET" >twice.txt
kubectl annotate deployment api --overwrite "labrun/total-cpu=${LAB_DOUBLED}m"
