#!/usr/bin/env bash
kubectl -n web create ingress portal --class="$LAB_INGRESS_CLASS" \
  --rule="$LAB_INGRESS_HOST.example$LAB_INGRESS_PATH*=sales:$LAB_INGRESS_PORT,tls=portal-cert" \
  --rule="$LAB_INGRESS_HOST.example/status=health:8081"
