#!/usr/bin/env bash
kubectl annotate deployment api --overwrite "labrun/total-cpu=${LAB_DOUBLED}m"
