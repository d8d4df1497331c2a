apiVersion: v1
kind: Service
metadata:
  name: {{ include "testplan.name" . }}
  labels: {{- include "testplan.labels" . | nindent 4 }}
spec:
  selector: {{- include "testplan.labels" . | nindent 4 }}
  ports:
    - {name: http, port: 80, targetPort: http}
