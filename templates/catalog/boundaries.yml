systems:
  - id: database
    surfaces: [queries, transactions, prepared statements, catalog views, change feeds, backup and restore, admin API]
  - id: broker
    surfaces: [publish, subscribe, wildcards, consumer groups, replay, dead letters, links between servers, admin API]
  - id: object-store
    surfaces: [get and put, listing, copy, multipart upload, signed URLs, versions, lifecycle jobs, notifications]
  - id: control-plane
    surfaces: [API, list and watch, CLI, controllers, admission hooks, secrets, audit log]
  - id: multi-tenant-service
    surfaces: [API, SDK, search, caches, exports, webhooks, background jobs, usage reports]
  - id: multi-region-service
    surfaces: [request routing, replication, failover, global indexes, backups, telemetry]

confusables:
  - the same name in another scope
  - a name that is a prefix of another
  - names that differ only in letter case
  - a separator inside a name
  - leading or trailing whitespace
  - the id of something deleted, used again
  - the first and last values of a range
  - a number that overflows its type
  - two Unicode spellings of one name
