# Source: chart/templates/web.yaml
---
base: &base {cpu: 0.5, memory: 1e9, on: yes, none: ~}
list: &list [*base, 'a''b', "\u00e9\n", !!str 1]
web:
  <<: [*base, {disk: 1Gi}]
  cpu: 2
  note: |
    two
    lines
---
---
items:
  - &first {kind: Pod}
  - <<: *first
kind: List
