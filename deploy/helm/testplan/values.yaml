# No image is published: build deploy/Dockerfile and push it to your own registry.
image:
  repository: testplan
  tag: "" # default: the chart's appVersion
  pullPolicy: IfNotPresent
imagePullSecrets: []

# An existing Secret whose keys become environment variables: TESTPLAN_APP_ID,
# TESTPLAN_PRIVATE_KEY, TESTPLAN_WEBHOOK_SECRET and, for a model, OPENAI_API_KEY.
existingSecret: testplan

# Other settings, such as TESTPLAN_MODEL or TESTPLAN_GITHUB_URL.
env: {}

# More than one replica needs Postgres.
replicas: 1

# An existing Secret that holds a Postgres URL. Without one, the store is SQLite on the volume.
database:
  existingSecret: ""
  key: TESTPLAN_DATABASE_URL

# Each replica's volume holds its git cache, and the SQLite store if there is one.
volume:
  size: 30Gi
  storageClass: ""

resources:
  requests: {cpu: 250m, memory: 256Mi}
  limits: {cpu: "2", memory: 2Gi}

# Exposes /webhook alone; health and metrics stay inside the cluster.
ingress:
  host: ""
  className: ""
  tlsSecret: ""
  annotations: {}

podAnnotations: {}
