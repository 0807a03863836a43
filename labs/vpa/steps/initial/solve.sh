#!/usr/bin/env bash
printf 'POD_REQUEST=%dm\nPOD_LIMIT=%dm\nDEPLOYMENT_REQUEST=%dm\n' \
  "$LAB_MAX_CPU" $((LAB_MAX_CPU * LAB_RATIO)) "$LAB_WEB_REQUEST" >initial.txt
kubectl apply -f web-initial.yaml
bash -e "$LAB_DIR/steps/initial/replay.sh"
