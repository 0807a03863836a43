#!/usr/bin/env bash
kubectl annotate deployment queue --overwrite "labrun/total-cpu=${LAB_HALVED}m"
