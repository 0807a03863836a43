#!/usr/bin/env bash
printf 'REPLICAS=%d\nUTILISATION=50\n' $((LAB_QUEUE_REPLICAS / 2)) >half.txt
kubectl annotate deployment queue --overwrite "labrun/total-cpu=${LAB_HALVED}m"
