#!/usr/bin/env bash
kubectl create job report --image=report:1
kubectl wait job/report --for=condition=Complete
echo "ORDERS=$(kubectl logs job/report | grep -oE '[0-9]+')" >orders.txt
kubectl create cronjob nightly --image=report:1 --schedule="30 $LAB_HOUR * * 1-5"
