#!/usr/bin/env bash
# Prints what the autoscaler told a Pod of the Deployment $1 when it added no node for it, once it has.
until kubectl get events --field-selector reason=NotTriggerScaleUp -o json |
  jq -er --arg of "$1-" 'first(.items[] | select(.involvedObject.name | startswith($of))) | "MESSAGE=\(.message)"'; do
  sleep 0.3
done
