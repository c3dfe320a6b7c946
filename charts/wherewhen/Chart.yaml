apiVersion: v2
name: wherewhen
description: Kubewarden policies that decide where and when workloads run
type: application
keywords: [kubewarden, scheduling, placement, autoscaling]
# `make generate` writes these two from Cargo.toml.
version: 0.1.0
appVersion: 0.1.0
