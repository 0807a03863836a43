#!/usr/bin/env bash
kubectl set resources deployment report --requests="cpu=${LAB_REQUEST}m"
