#!/usr/bin/env bash
{
  echo "list-here=$(kubectl auth can-i list configmaps --as="$LAB_USER")"
  echo "delete-here=$(kubectl auth can-i delete configmaps --as="$LAB_USER")"
  echo "list-elsewhere=$(kubectl auth can-i list configmaps -n default --as="$LAB_USER")"
} >can-i.txt
