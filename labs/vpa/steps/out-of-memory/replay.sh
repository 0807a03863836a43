#!/usr/bin/env bash
kubectl annotate deployment worker --overwrite "labrun/memory=${LAB_LEAK}Mi"
