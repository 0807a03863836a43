#!/usr/bin/env bash
kubectl expose deployment web --port="$LAB_PORT" --target-port=8080
