#!/usr/bin/env bash
kubectl set resources deployment/thumbnails --requests=cpu=250m --limits=memory=256Mi
