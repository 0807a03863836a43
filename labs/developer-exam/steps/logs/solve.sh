#!/usr/bin/env bash
kubectl -n ticket-office label --overwrite pod "$(jq -r .pod <<<"$LAB_LOGS_TILL")" "inspect=$LAB_LOGS_CASE"
