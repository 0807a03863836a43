#!/usr/bin/env bash
kubectl create namespace notes
