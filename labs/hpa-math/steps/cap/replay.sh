#!/usr/bin/env bash
kubectl annotate deployment web --overwrite "labrun/total-cpu=${LAB_PEAK}m"
