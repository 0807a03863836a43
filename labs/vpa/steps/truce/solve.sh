#!/usr/bin/env bash
printf 'POD_CPU=%dm\nREPLICAS=2\n' "$LAB_SHOP_REQUEST" >truce.txt
kubectl apply -f shop-memory.yaml
kubectl rollout restart deployment shop
